//! Common given names that are no ordinary words. They tell a person's name from a product's where a label does not.

use crate::lazy::Words;

static NAMES: Words = Words::new(
    "aaron abdul abdullah achim adam adrian adriana adrien agathe agnes agnieszka agnès ahmed aisha alain alberto
     alejandro aleksandra alessandra alessandro alessia alex alexander alexandra alexandre alexis alfonso alfred ali
     alice alicia alina alison amanda amelia amir amy amélie ana anaïs anders andrea andreas andrei andrew andrzej
     andré andrés andy anette angela angelika anita anja anke ann anna anne annika anthony antje antoine anton
     antonia antonio antti arnaud arne arthur astrid aurélie axel ayse ayşe barbara bart bartosz beata beate beatrice
     beatriz ben benjamin benoît bernard bernd bernhard bettina bianca birgit björn bob bram brandon brian brigitte
     britta bruno béatrice camille carina carla carlos carmen carol carola carolin caroline carsten catherine chantal
     charles charlotte chiara chloe chloé chris christa christelle christian christiane christina christine christoph
     christophe christopher claire clara claudia clément colin conor cornelia craig cristina cécile céline daan
     dagmar damien daniel daniela daniele danielle dave david davide deborah denis denise dennis detlef didier diego
     dieter dirk dmitri dominik dominique donald doris dorota eduardo edward elena eleni elif elisa elisabeth elise
     elizabeth elke ella ellen elsa emil emily emma emre enrico enrique eoin eric erik erika erwin esther eva evelyn
     ewa fabian fabien fabio fabrice fatima federica federico felix femke fernando filip finn fiona florence florian
     francesca francesco francisco franck frank franz franziska françois françoise frauke frederik friedrich fritz
     frédéric gabriel gabriela gabriele gary georg george gerd gerhard gertrud gianni gilles giorgia giorgio giovanni
     gisela giulia giuseppe graham gregor gregory greta grzegorz gudrun guido guillaume gustav gérard günter günther
     hanna hannah hannes hans harald harry hartmut hassan heather heidi heike heiko heinrich heinz helen helena
     helene helga helmut hendrik henk henri henrik henry herbert hermann hildegard holger horst hugo hussein hélène
     ian ibrahim igor ilse ines inge ingo ingrid inès ioana irene irina isabel isabell isabella isabelle ivan ivana
     jack jacob jacqueline jacques jakob jakub james jan jana jane janina janine jasmin jason javier jean jeffrey
     jennifer jenny jens jeremy jeroen jesper jessica jesús jiří joachim joanna jochen joe johan johann johanna
     johannes john jonas jonathan joost jorge joris jose josef joseph joshua josé joão juan judith juha julia julian
     julie julien juliette justin justyna jutta jérôme jörg jürgen kai karen karim karin karina karl karolina karsten
     katarina katarzyna kate kateřina katharina katherine kathrin katie katja katrin kenneth kerstin kevin kim
     kirsten klaus konrad kristin kristina krzysztof kurt larissa lars laura laure lauren laurent lea leah leila lena
     lennart leon leonardo leonie liam lina linda lisa lorenzo lothar lotte louis louise luc luca lucas lucia lucie
     lucy lucía ludwig luigi luis luisa luise lukas lutz léa maarten madeleine magdalena magnus maike maja manfred
     manon manuel manuela marc marcel marcin marco marcus mareike marek margaret margarete margit maria marianne
     marie marija marijke marina mario marion marius markus marlene marta martha martin martina martine mary maría
     massimo mateusz mathias mathieu mathilde matt matteo matthew matthias maurice maxime maximilian małgorzata megan
     mehmet melanie melissa mercedes mette mia michael michaela michał michel michele michelle miguel mikael mike
     mikko miriam mohamed mohammad mohammed monica monika monique moritz muhammad mustafa nadia natalia natalie
     nathalie nathan niamh nicholas nico nicola nicolas nicole niels niklas nikolaus nikos nils nina noah nora
     norbert olaf ole olga oliver olivia olivier omar oskar otto pablo paola paolo pascal patricia patrick paul paula
     pauline pavel paweł pedro peter petr petra philip philipp philippe pia pierre pieter pietro pilar piotr priya
     rachel rafael rahul rainer raj ralf ralph ramón raphael raquel raúl rebecca regina reinhard renate rené ricardo
     riccardo richard rita robert roberta roberto robin roland rolf romain ronald rosa rudolf rui ruth ryan rüdiger
     sabine sabrina salvatore samantha samuel sandra sandrine sanne sara sarah sascha saskia sean sebastian sergei
     sergio seán sharon siegfried silke silvia simon simone siobhan sofia sofie sonia sonja sophia sophie stefan
     stefania stefanie stefano steffen stephan stephanie stephen steve steven stuart stéphane stéphanie susan susana
     susanne sven svenja sylvie sébastien tamara tanja tatiana teresa theo theresa thierry thijs thomas thorsten
     tiago tim timo timothy tina tobias tom tomas tomasz tomás tomáš tony torsten udo ulrich ulrike ursula ute uwe
     valentina valérie vanessa vera verena victor victoria viktor vincent vincenzo virginie vladimir volker véronique
     walter waltraud werner wiebke wilhelm willem william wojciech wolfgang wouter xavier yann yannick yasmin yusuf
     yves yvonne zeynep zoe zofia zoë élodie émilie éric étienne łukasz",
);

pub(crate) fn is_given_name(word: &str) -> bool {
    NAMES.has(word)
}
