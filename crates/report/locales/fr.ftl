### Les textes du rapport en français. Ils n’ont pas été relus par un juriste.

## Formats

language = Français
format-thousands = {"\u00A0"}
format-decimal = ,
format-percent = {"\u00A0"}%
format-date = { $day }/{ $month }/{ $year }
format-day =
    { $day-n ->
        [1] 1er
       *[other] { $day }
    } { $month } { $year }
month-1 = janvier
month-2 = février
month-3 = mars
month-4 = avril
month-5 = mai
month-6 = juin
month-7 = juillet
month-8 = août
month-9 = septembre
month-10 = octobre
month-11 = novembre
month-12 = décembre
weekday-Mon = lun.
weekday-Tue = mar.
weekday-Wed = mer.
weekday-Thu = jeu.
weekday-Fri = ven.
weekday-Sat = sam.
weekday-Sun = dim.
hours =
    { $count } { $count-n ->
        [one] heure
       *[other] heures
    }
days =
    { $count } { $count-n ->
        [one] jour
       *[other] jours
    }
months = { $count } mois

## Every page

report-title = Rapport sur l’enregistrement prévu à l’article 12
mark-draft = Projet
mark-selection = Une sélection
foot =
    Situation au { $time } · point de contrôle de { $size } { $size-n ->
        [one] entrée
       *[other] entrées
    }, racine { $root }…
pdf-page = Page { $page } sur { $pages }
pdf-article = Article
pdf-binds = S’impose-t-il à ce système ?
pdf-evidence = Ce que montrent les preuves
pdf-to-close = Pour y remédier :
pdf-records = Voir dans le journal :
pdf-no-glyphs = Aucune police installée ne contient { $count } des caractères de ce document.
pdf-no-glyphs-meaning = Chacun est écrit sous forme de point de code. Le fichier CSV et le lot les contiennent tels quels.
list-cut = La liste s’arrête à { $shown } sur { $count }. Le fichier CSV contient toutes les entrées.
erased = Effacé
no-account = la ligne de commande, ou un compte effacé
article = Article { $number }
articles =
    { $count-n ->
        [one] Article
       *[other] Articles
    } { $numbers }

## Labels

exported = Exporté le
exported-by = { $time }, par { $account }
exported-by-command = { $time }, depuis la ligne de commande du serveur
label-system = Système
label-period = Période
label-entity = Personne morale
label-provider = Fournisseur
label-version = Version
label-purpose = Destination
label-role = Rôle
label-class = Classe de risque
label-placed = Sur le marché ou en service depuis
label-changed = Modification importante de la conception
label-circumstances = Circonstances
label-hours = Horaires prévus
label-overseer = Contrôle humain
label-recipient = Destinataire
label-issued = Émis le
label-opened = Ouvert le
label-closed = Clos le
label-aware = Connu depuis le
label-assessed = Qualification
label-holds = Gels juridiques
label-drawn = Tiré le
label-size = Taille
label-seed = Germe
label-word = Mot de l’auditeur
label-reviewed = Entrées examinées
label-unreviewed = Entrées non examinées
label-uncertain = Non examinées, ou hors période
label-root = Empreinte racine
label-key = Clé de vérification

## Columns

column-account = Compte
column-actions = Actions
column-anchor = Autres signataires
column-article = Article
column-attribution = Lien avec une personne
column-authorisation = Autorisation
column-binds = S’impose-t-il à ce système ?
column-by = Par
column-count = Nombre
column-days = Jours entiers
column-duty = Obligation
column-exception = Anomalie
column-file = Nº
column-finding = Constat
column-first = Première fois
column-from = Du
column-hole = Ce que les entrées ne peuvent pas dire
column-in-period = Pendant cette période
column-known-as = Identifiant
column-last = Dernière fois
column-last-signed = Dernière signature
column-late = Tardives
column-limit = Délai
column-limits = Délais de signalement
column-meaning = Signification
column-model = Modèle, le plus récent d’abord
column-not-shown = Ce que cela ne montre pas
column-number = Nº
column-occurred = Date
column-opened = Ouverture
column-person = Personne
column-person-agents = Personne et agents
column-pseudonym = Pseudonyme
column-question = Question
column-reason = Motif
column-record = Entrée
column-records = Entrées
column-requirement = Exigence
column-response = Réponse de la direction
column-review = Note d’examen
column-section = Section
column-share = Part
column-signer = Nom et fonction
column-silent = Jours de silence
column-source = Source
column-severity = Gravité
column-state = État
column-time = Date
column-to = Au
column-tool = Outil, le plus récent d’abord
column-unsuccessful = Échecs
column-verifier = Personnes ayant vérifié des correspondances
column-what = Objet

## The first page

draft = Ceci est un projet.
draft-meaning = Il n’a pas encore été validé et émis.
remade = Ce document diffère du rapport préparé.
remade-meaning = Il a été refait à partir du même point de contrôle, après l’effacement, l’expiration ou la limitation d’entrées, ou le rapprochement d’identités. Les validations portent sur l’original.
selection = Ce rapport est une sélection, et non la période entière.
selection-meaning = Chaque chiffre ne compte que les entrées qui correspondent à : { $filters }.
losses = Des entrées ont été perdues, et ce rapport ne porte que sur un journal.
running = La période n’était pas achevée lors de l’établissement de ce rapport.
running-meaning = D’autres entrées peuvent suivre.
from-start = Du début du journal
from-time = Du { $time }
to-issue = jusqu’à l’établissement de ce rapport
to-time = au { $time } exclu
period-zone = Les heures sont celles du fuseau { $zone }. Une entrée relève de la période où l’événement s’est produit.
system-versions =
    { $system }, { $count-n ->
        [one] version
       *[other] versions
    } { $versions }
not-declared = Non déclarée
recipient = { $authority }, dossier { $case }, sur demande au titre de l’article { $article }
attention-heading = Points d’attention
no-findings = Rien parmi ce que ce rapport recherche.
more-findings =
    { $count-n ->
        [one] Un constat de moindre portée figure
       *[other] { $count } constats de moindre portée figurent
    } plus loin.
logged-heading = Ce qui a été journalisé
empty-period = Le journal ne contient aucune entrée pour cette période.
empty-selection = Aucune entrée de cette période ne correspond.
empty-meaning = Cela ne montre pas que le système était inactif : le journal ne contient que ce que ses sources ont envoyé.
tile-records = de toute nature
tile-actions-all = appels et messages d’agents
tile-actions-imported =
    dont { $count } { $count-n ->
        [one] importée
       *[other] importées
    }
tile-silent =
    sur { $all } { $all-n ->
        [one] jour
       *[other] jours
    }
tile-arguments = Appels avec arguments
tile-results = { $share } avec leur résultat
disclaimer = Ce rapport décrit un journal. Il ne constitue ni une évaluation de la conformité ni un avis juridique, et aucun journal ne suffit à montrer qu’un système respecte le règlement. La traduction n’a pas été relue par un juriste.

## Findings

finding-conflict = Un témoin a vu un autre historique de ce journal et refuse celui-ci.
finding-lost = Des entrées relatives à cette période ont été perdues.
finding-damaged =
    Le stockage contient { $count } { $count-n ->
        [one] entrée endommagée
       *[other] entrées endommagées
    } : le contenu n’est plus celui qui a été signé.
finding-incident_late =
    Un délai de signalement a été dépassé pour { $count-n ->
        [one] un incident (dossier { $files })
       *[other] { $count } incidents (dossiers { $files })
    }.
finding-incident_serious =
    { $count-n ->
        [one] Un incident grave est toujours ouvert (dossier { $files })
       *[other] { $count } incidents graves sont toujours ouverts (dossiers { $files })
    }.
finding-incident_open =
    { $count-n ->
        [one] Un incident non qualifié de grave est toujours ouvert (dossier { $files })
       *[other] { $count } incidents non qualifiés de graves sont toujours ouverts (dossiers { $files })
    }.
finding-match =
    Il a manqué la confirmation de deux personnes pour { $count } { $count-n ->
        [one] correspondance biométrique
       *[other] correspondances biométriques
    }.
finding-silence =
    Aucune source n’a rien envoyé pendant { $days } jours sur { $all }. { $count-n ->
        [one] Ce silence a duré
       *[other] Le plus long des { $count } silences a duré
    } du { $from } au { $to }.
finding-unauthorised =
    { $count } { $count-n ->
        [one] action sortait
       *[other] actions sortaient
    } de ce que la personne avait autorisé.
finding-denied =
    { $count } { $count-n ->
        [one] tentative a été refusée
       *[other] tentatives ont été refusées
    } : { $tools }.
finding-source =
    { $count-n ->
        [one] Une source est restée silencieuse
       *[other] { $count } sources sont restées silencieuses
    } alors qu’une autre émettait : { $sources }.
source-silent =
    { $source } ({ $days } { $days-n ->
        [one] jour
       *[other] jours
    })
finding-contents = Le journal contient de façon avérée les arguments de { $arguments } des appels d’outils, et le résultat de { $results } d’entre eux.
finding-break_glass =
    { $count } accès d’urgence { $count-n ->
        [one] n’avait pas encore été examiné
       *[other] n’avaient pas encore été examinés
    }.
finding-late =
    { $count } { $count-n ->
        [one] entrée est parvenue
       *[other] entrées sont parvenues
    } au journal plus d’un jour après l’événement.
finding-paused =
    Rien n’a été envoyé pendant { $count } { $count-n ->
        [one] jour
       *[other] jours
    }, ce qu’explique une pause déclarée.
finding-contradicted =
    Pour { $count } { $count-n ->
        [one] action
       *[other] actions
    }, les comptes rendus des sources divergent.
finding-sealed =
    { $count } { $count-n ->
        [one] message entre agents n’est parvenu que chiffré
       *[other] messages entre agents ne sont parvenus que chiffrés
    }.
finding-gaps =
    Les preuves sont lacunaires pour { $count-n ->
        [one] l’article
       *[other] les articles
    } { $articles }.
finding-unreadable =
    { $count } { $count-n ->
        [one] entrée, expirée ou effacée, n’a pas pu être évaluée
       *[other] entrées, expirées ou effacées, n’ont pas pu être évaluées
    }.
finding-undeclared = Le rôle de l’organisation et la classe de risque du système n’ont pas été déclarés.
finding-unwitnessed = Aucun témoin extérieur n’a cosigné le journal : qui gère le serveur pourrait le réécrire sans que cela se voie.
finding-gone = Les entrées restantes ne font plus apparaître ce constat.

## Handing it in

further-heading = Autres constats
scope-heading = Périmètre
conclusion-heading = Conclusion de l’auditeur
responses-heading = Constats et réponse de la direction
not-written = Ce texte n’a pas encore été rédigé.
written-by = Rédigé par { $account } le { $time }, dans l’entrée { $record }.
sign-offs-heading = Validation
no-sign-offs = Personne ne l’a validé.
sign-offs-meaning = Une validation est une entrée faite par un compte connecté, sous le nom saisi par son titulaire. Ce n’est pas une signature électronique qualifiée. Chacune renvoie aux textes ci-dessus et à cette empreinte du rapport préparé par l’entrée { $record } :

## The declaration

system-heading = Le système, tel que déclaré
declared-on = L’organisation l’a déclaré le { $time }, dans l’entrée { $record }. Rien n’en vérifie l’exactitude.
role-provider = Fournisseur
role-deployer = Déployeur
role-both = Fournisseur et déployeur
class-high = Système d’IA à haut risque
class-other = Pas à haut risque
class-with-annex = { $class } : { $annex }
not-placed = Pas encore
hours-always = En permanence
annex-I = annexe I, sans indication de section, lue comme la section A
annex-IA = annexe I, section A, un produit tel qu’un dispositif médical, un jouet ou un ascenseur
annex-IB = annexe I, section B, un produit tel qu’un véhicule, un aéronef ou une machine
annex-III1a = annexe III, point 1 a), identification biométrique à distance
annex-III1b = annexe III, point 1 b), catégorisation biométrique
annex-III1c = annexe III, point 1 c), reconnaissance des émotions
annex-III2 = annexe III, point 2, infrastructures critiques
annex-III3 = annexe III, point 3, éducation et formation professionnelle
annex-III4 = annexe III, point 4, emploi et gestion de la main-d’œuvre
annex-III5a = annexe III, point 5 a), éligibilité aux prestations et services publics
annex-III5b = annexe III, point 5 b), solvabilité
annex-III5c = annexe III, point 5 c), assurance-vie et assurance maladie
annex-III5d = annexe III, point 5 d), appels d’urgence et tri des patients
annex-III6 = annexe III, point 6, répression
annex-III7 = annexe III, point 7, migration, asile et contrôles aux frontières
annex-III8 = annexe III, point 8, justice et processus démocratiques
circumstance-public_authority = Il est destiné à être utilisé par une autorité publique
circumstance-financial_institution = L’organisation est un établissement financier, soumis à DORA
circumstance-workplace = Il est utilisé sur le lieu de travail, à l’égard de travailleurs
circumstance-equivalent_reporting = Son fournisseur a des obligations de signalement équivalentes, au sens de l’article 73, § 9 ou 10
circumstance-nis2 = L’organisation est une entité essentielle ou importante au sens de la directive SRI 2

## Whether a provision binds

binds-unknown = Inconnu
binds-no = Sans objet
binds-waived = Écarté, selon la déclaration
binds-other_party = S’impose à l’autre partie
binds-after_change = Seulement après une modification importante
binds-since = S’impose depuis le { $day }
binds-from = S’impose à partir du { $day }
because-undeclared = La classe de risque du système n’a pas été déclarée.
because-not_high_risk = Il ne vise que les systèmes d’IA à haut risque, et celui-ci est déclaré ne pas l’être.
because-section_b = Selon l’article 2, § 2, il ne s’applique pas aux produits de l’annexe I, section B.
because-not_biometric = Il ne vise que l’identification biométrique à distance, annexe III, point 1 a).
because-waived = Le droit de l’Union ou national peut l’écarter pour la répression, la migration, les contrôles aux frontières et l’asile.
because-other_party = Ce n’est pas une obligation du rôle déclaré. Elle s’applique à partir du { $day }.
because-after_change = Le système était sur le marché avant le { $day }. Selon l’article 111, § 2, il n’est visé que si sa conception subit ensuite d’importantes modifications.
because-high_risk = Le système est déclaré à haut risque.
because-significant_change = C’est un système antérieur, dont une modification importante de la conception est déclarée à cette date (article 111, § 2).
because-public_authority = C’est un système antérieur destiné à des autorités publiques, qui doit être conforme à cette date (article 111, § 2).

## The provisions

provisions-heading = Les dispositions
provisions-law = L’article 12 du règlement (UE) 2024/1689 ne vise que les systèmes d’IA à haut risque, et le fait d’être un agent ne suffit pas à l’être. Il n’impose ni signature ni format. Il n’exige pas de nommer la personne à l’origine d’une action : ce n’est que pour l’identification biométrique à distance qu’il demande qui a vérifié un résultat.
law-as-of = Le droit est paraphrasé dans son état au { $day }, avec les dates du règlement (UE) 2026/1744. Ceci n’est pas un avis juridique.
provisions-key = Les obligations du rôle déclaré viennent en premier. Les preuves sont évaluées, que la disposition s’impose ou non. « Présentes » signifie que le journal contient de tels événements, et non qu’ils sont adaptés à la destination du système.
number-recording = 12, § 1
number-risks = 12, § 2, a)
number-post_market = 12, § 2, b)
number-deployer_monitoring = 12, § 2, c)
number-period_of_use = 12, § 3, a)
number-reference_database = 12, § 3, b)
number-matched_input = 12, § 3, c)
number-verifiers = 12, § 3, d)
number-two_verifiers = 14, § 5
number-provider_keeps = 19
number-deployer_keeps = 26, § 6
number-monitoring = 26, § 5
number-oversight = 26, § 2
number-informing_workers = 26, § 7
number-biometric = 12, § 3, et 14, § 5
requires-recording = Le système permet l’enregistrement automatique des événements tout au long de sa durée de vie
requires-risks = Une traçabilité adaptée à la destination : les événements permettant de repérer un risque au sens de l’article 79, § 1, ou une modification substantielle
requires-post_market = Une traçabilité adaptée à la destination : les événements facilitant la surveillance après commercialisation prévue à l’article 72
requires-deployer_monitoring = Une traçabilité adaptée à la destination : les événements utiles à la surveillance du fonctionnement prévue à l’article 26, § 5
requires-period_of_use = Le début et la fin de chaque utilisation
requires-reference_database = La base de données de référence utilisée pour vérifier les données d’entrée
requires-matched_input = Les données d’entrée ayant abouti à une correspondance
requires-verifiers = Les personnes ayant vérifié les résultats
requires-two_verifiers = Aucune mesure fondée sur une identification avant que deux personnes l’aient confirmée séparément
requires-provider_keeps = Le fournisseur conserve les journaux pendant une période adaptée à la destination, d’au moins six mois, sauf disposition contraire
requires-deployer_keeps = Le déployeur conserve les journaux pendant une période adaptée à la destination, d’au moins six mois, sauf disposition contraire
requires-monitoring = Le déployeur surveille le fonctionnement du système et signale les risques et les incidents graves
requires-oversight = Le déployeur confie le contrôle humain à des personnes ayant les compétences, la formation et l’autorité nécessaires
requires-informing_workers = L’employeur informe les travailleurs et leurs représentants avant l’utilisation du système
requires-biometric = D’autres enregistrements, et deux vérificateurs, pour l’identification biométrique à distance
evidence-present = Présentes
evidence-gap = Lacune
evidence-declared = Déclaration seule
evidence-elsewhere = Hors du journal
evidence-not_applicable = Sans objet
no-matches = Aucune correspondance biométrique n’est enregistrée

## What the evidence shows

shows-recording =
    Sur { $all } { $all-n ->
        [one] entrée
       *[other] entrées
    } des sources, { $count } { $count-n ->
        [one] est arrivée
       *[other] sont arrivées
    } dans l’heure suivant l’événement. La première a été écrite le { $first }, la dernière le { $last }.
shows-late =
    { $count } { $count-n ->
        [one] entrée est arrivée
       *[other] entrées sont arrivées
    } avec plus d’une heure de retard, dont { $very } avec plus d’un jour. Le retard le plus long est de { $delay }, pour l’entrée { $record }.
shows-imported =
    { $count } { $count-n ->
        [one] action a été importée
       *[other] actions ont été importées
    } après coup, ce qui ne prouve pas un enregistrement automatique.
shows-failed =
    Sur { $all } { $all-n ->
        [one] action
       *[other] actions
    }, { $count } { $count-n ->
        [one] a échoué ou a été refusée
       *[other] ont échoué ou ont été refusées
    }.
shows-unjudged = Aucune n’a pu être comparée à l’autorisation d’une personne.
shows-judged =
    Sur { $all } comparées à l’autorisation d’une personne, { $count } en { $count-n ->
        [one] sortait
       *[other] sortaient
    }.
shows-changes = Le modèle a changé { $models } fois, et la politique ou la déclaration { $policies } fois. Le journal ne peut pas dire si une modification est substantielle.
shows-arguments =
    Les arguments sont présents pour { $kept } { $kept-n ->
        [one] appel
       *[other] appels
    } sur { $all } ({ $share }).
shows-results =
    Le résultat est présent pour { $kept } { $kept-n ->
        [one] appel exécuté
       *[other] appels exécutés
    } sur { $all } ({ $share }).
shows-never = Pour { $count }, rien n’a été conservé.
shows-gone = Pour { $count }, les données ont expiré ou ont été effacées.
shows-unknown = Pour { $count }, une entrée plus ancienne ne dit pas si son détail chiffré les contient.
shows-reason = Motif enregistré : { $reason }
shows-volumes =
    { $failed } des actions ont échoué. Les entrées citent { $models } { $models-n ->
        [one] modèle
       *[other] modèles
    } et { $tools } { $tools-n ->
        [one] outil
       *[other] outils
    }, et contiennent { $messages } { $messages-n ->
        [one] message
       *[other] messages
    } entre agents.
shows-oversight =
    Des personnes ont effectué { $approvals } { $approvals-n ->
        [one] approbation
       *[other] approbations
    }, { $overrides } { $overrides-n ->
        [one] intervention
       *[other] interventions
    }, { $stops } { $stops-n ->
        [one] arrêt
       *[other] arrêts
    } et { $verifications } { $verifications-n ->
        [one] vérification
       *[other] vérifications
    }. { $directed } { $directed-n ->
        [one] action relevait
       *[other] actions relevaient
    } de l’autorisation d’une personne.
shows-overseer = La déclaration indique qui assure le contrôle. Aucun journal ne peut montrer sa compétence.
shows-monitoring =
    Le journal contient { $reviews } { $reviews-n ->
        [one] note
       *[other] notes
    } d’examen et { $incidents } { $incidents-n ->
        [one] dossier
       *[other] dossiers
    } d’incident. Il ne peut pas montrer qu’un signalement a été reçu.
shows-workers = Le journal ne montre pas qui a été informé. L’inventaire des données de Whosent indique, pour une telle information, ce qui est conservé sur le personnel.
shows-policy = La politique conserve les faits pendant { $facts }, la personne pendant { $person }, le texte masqué pendant { $summary } et le détail chiffré pendant { $detail }.
shows-default-policy = Aucune politique n’a été définie. Par défaut, Whosent conserve les faits pendant deux ans.
shows-oldest = Une entrée écrite le { $time } est encore lisible.
shows-young = Aucune entrée lisible de cette période n’a six mois : le journal ne montre donc pas encore une conservation aussi longue.
shows-removed =
    Pendant cette période, l’expiration a retiré des parties de { $expired } { $expired-n ->
        [one] entrée
       *[other] entrées
    }, et l’effacement des parties de { $erased }.
shows-financial = Un établissement financier conserve les journaux avec la documentation exigée par le droit des services financiers, qui peut prévoir une durée plus longue.
shows-uses =
    { $count } { $count-n ->
        [one] utilisation a
       *[other] utilisations ont
    } commencé, selon l’horloge de la source.
shows-databases = Ces bases de données sont citées, avec leur fréquence : { $names }.
shows-inputs =
    Pour { $count } { $count-n ->
        [one] correspondance
       *[other] correspondances
    } sur { $all }, l’entrée indique où se trouvent les données. Une référence n’est pas la donnée : l’organisation doit pouvoir la produire.
shows-verifiers =
    Le journal nomme { $count } { $count-n ->
        [one] personne
       *[other] personnes
    } pour { $verifications } { $verifications-n ->
        [one] vérification
       *[other] vérifications
    }, selon la source.
shows-confirmed =
    Sur { $all } { $all-n ->
        [one] correspondance
       *[other] correspondances
    }, deux personnes distinctes en ont confirmé { $twice } avant toute mesure, et un vérificateur en a rejeté { $rejected }. Le journal ne montre ni leur compétence ni leur indépendance.
shows-uncheckable =
    { $count } { $count-n ->
        [one] correspondance ne peut plus être contrôlée
       *[other] correspondances ne peuvent plus être contrôlées
    }, l’identité d’un vérificateur ayant été effacée ou ayant expiré.
lacks-live = Aucune source n’a rien envoyé au fil des événements.
lacks-days = Aucune source n’a rien envoyé pendant { $days } jours sur { $all }.
lacks-sources =
    { $count-n ->
        [one] Une source est restée silencieuse
       *[other] { $count } sources sont restées silencieuses
    } alors qu’une autre émettait.
lacks-damaged =
    { $count } { $count-n ->
        [one] entrée est altérée ou absente
       *[other] entrées sont altérées ou absentes
    } dans le stockage.
lacks-actions = Aucune action n’est enregistrée pour cette période.
lacks-outcome =
    L’issue n’est pas enregistrée pour { $count } { $count-n ->
        [one] appel
       *[other] appels
    } d’outil.
lacks-model = Aucune entrée ne cite de modèle : un changement de modèle passerait inaperçu.
lacks-sealed =
    Personne ne peut lire { $count } { $count-n ->
        [one] message
       *[other] messages
    } entre agents.
lacks-contents = Il manque des arguments ou des résultats d’appels d’outils.
lacks-oversight = Aucune entrée ne montre qu’une personne contrôle le système.
lacks-monitoring = Aucune entrée ne montre que quelqu’un a examiné les enregistrements du système.
lacks-notices =
    { $count } { $count-n ->
        [one] délai de signalement d’un incident a été dépassé
       *[other] délais de signalement d’incidents ont été dépassés
    }.
lacks-term = La politique de l’entrée { $record }, en vigueur pendant ou depuis cette période, conserve une partie du journal moins de six mois.
lacks-detail = La politique de l’entrée { $record }, en vigueur pendant ou depuis cette période, ne conserve pas les arguments et les résultats pendant six mois.
lacks-default-detail = Par défaut, les arguments et les résultats ne sont pas conservés six mois.
lacks-uses = Aucune utilisation ni correspondance n’est enregistrée.
lacks-databases = Aucune utilisation ne cite sa base de données.
lacks-use_not_ended =
    { $count } { $count-n ->
        [one] utilisation n’a
       *[other] utilisations n’ont
    } pas de fin dans la période.
lacks-match_outside_use =
    { $count } { $count-n ->
        [one] correspondance ne relève
       *[other] correspondances ne relèvent
    } d’aucune utilisation enregistrée.
lacks-match_without_database =
    { $count } { $count-n ->
        [one] correspondance relève
       *[other] correspondances relèvent
    } d’une utilisation qui ne cite aucune base de données.
lacks-match_without_input =
    { $count } { $count-n ->
        [one] correspondance ne cite
       *[other] correspondances ne citent
    } aucune donnée d’entrée.
lacks-match_without_verifier =
    Aucun vérificateur n’est enregistré pour { $count } { $count-n ->
        [one] correspondance
       *[other] correspondances
    }.
lacks-match_not_confirmed_twice =
    Pour { $count } { $count-n ->
        [one] correspondance
       *[other] correspondances
    }, une seule personne a confirmé, ou une mesure a précédé la seconde confirmation.
remedy-connect = Raccorder les agents du système par la passerelle, des hooks, des traces ou des événements.
remedy-silence = Rechercher pourquoi rien n’a été envoyé. Si c’était prévu, déclarer la pause ou les horaires du système.
remedy-late = Faire envoyer à chaque source ses événements sans attendre.
remedy-damaged = Exécuter « whosent check » et rechercher qui a modifié le stockage.
remedy-actions = Enregistrer les appels des agents, ou déclarer une pause si le système n’était pas utilisé.
remedy-contents = Faire envoyer les arguments et les résultats par les sources, et les conserver par la politique.
remedy-outcome = Envoyer l’issue ou le résultat de chaque appel.
remedy-model = Envoyer le nom et la version du modèle avec chaque événement.
remedy-sealed = Envoyer une copie lisible de chaque message avec sa version chiffrée.
remedy-oversight = Envoyer les approbations, interventions et arrêts, ou faire autoriser les agents par des personnes à la passerelle.
remedy-monitoring = Tirer un échantillon et consigner l’examen de ses entrées.
remedy-notices = Envoyer le signalement et en consigner la date dans le dossier d’incident.
remedy-term = Allonger la durée, ou s’appuyer sur l’autre règle de droit que cite le motif enregistré.
remedy-uses = Envoyer les événements de chaque utilisation, ou déclarer une pause si le système n’était pas utilisé.
remedy-bounds = Envoyer use_start et use_end dans la session de chaque utilisation.
remedy-database = Envoyer reference_database à chaque utilisation, avec son nom et sa version comme ressource.
remedy-input = Conserver les données d’entrée et indiquer leur emplacement comme ressource de la correspondance.
remedy-verifier = Envoyer une vérification, avec sa personne, qui renvoie à la correspondance.
remedy-second = Faire confirmer séparément chaque correspondance par une seconde personne, avant toute mesure.

## Coverage

coverage-heading = Couverture
calendar = Ce qui est parvenu au journal chaque jour, fuseau { $zone }
calendar-cut = Ce qui est parvenu au journal chaque jour des { $months } derniers mois, fuseau { $zone }
day-recorded = Entrées reçues
day-partly = Une source silencieuse
day-silent = Silence
day-paused = Pause déclarée
day-quiet = Brève interruption
silence-always = Un silence est une durée d’au moins 72 heures sans aucun envoi, d’après l’heure d’enregistrement.
silence-in-hours = Un silence correspond à trois journées des horaires prévus ({ $hours }) sans aucun envoi, d’après l’heure d’enregistrement.
silence-watched = Il est mesuré à partir du { $from }. Le journal ne peut pas dire si le système était alors inactif ou non enregistré. Une entrée tardive est arrivée plus d’une heure après l’événement.
sources-personal =
    { $count-n ->
        [one] Une source est une clé personnelle, présentée
       *[other] { $count } sources sont des clés personnelles, présentées
    } sous un pseudonyme. Une telle clé se tait à chaque absence, ce qui n’est pas un constat.
sources-unknown =
    La source de { $count } { $count-n ->
        [one] entrée expirée ou effacée
       *[other] entrées expirées ou effacées
    } n’est plus connue : une source peut donc sembler plus silencieuse qu’elle ne l’a été.
all-sources = Toutes les sources
silences-heading = Silences, le plus long d’abord
pauses-heading = Pauses déclarées
pause-beforehand = Déclarée à l’avance, le { $day }.
pause-afterwards = Déclarée après son début, le { $day }.

## Incidents

incidents-heading = Incidents
no-incidents = Aucun dossier d’incident ne concerne cette période.
incidents-later = Les incidents connus après la période ne sont pas cités, même s’ils sont toujours ouverts.
incident-title = Dossier d’incident { $number }
incident-untitled = Le dossier a été ouvert hors de cette période : son titre n’est pas affiché.
incident-open = Toujours ouvert
incident-closed = Clos le { $day }
no-awareness = Le moment de la prise de connaissance n’est pas consigné : aucun délai ne peut être indiqué, mais il peut courir.
no-limits = Aucun ne s’applique, selon la qualification et la déclaration.
limits-meaning = Ce sont des délais maximaux : l’obligation est de signaler sans tarder. Tant qu’une question reste ouverte, son délai court. Ceci n’est pas un avis juridique.
severity-not_serious = Pas un incident grave
severity-serious = Atteinte grave à la santé, aux biens ou à l’environnement, ou violation de droits fondamentaux
severity-death = Décès d’une personne
severity-widespread = Infraction de grande ampleur, ou perturbation grave et irréversible d’infrastructures critiques
due = Le délai expire le { $time }.
duty-state = { $duty } : { $state }
duty-serious_incident = Règlement sur l’IA, article 73
duty-data_breach = RGPD, article 33
duty-dora_initial = DORA, notification initiale
duty-dora_intermediate = DORA, rapport intermédiaire
duty-dora_final = DORA, rapport final
duty-nis2_warning = SRI 2, alerte précoce
duty-nis2_notification = SRI 2, notification d’incident
duty-nis2_final = SRI 2, rapport final
limit-none = Ne s’applique pas
limit-fifteen_days = 15 jours, selon l’article 73, § 2
limit-ten_days = 10 jours, selon l’article 73, § 4
limit-two_days = 2 jours, selon l’article 73, § 3
limit-hours_of_awareness72 = 72 heures après la prise de connaissance
limit-hours_of_awareness24 = 24 heures après la prise de connaissance
limit-hours_of_classification4 = 4 heures après sa classification comme majeur
limit-unclassified = 24 heures après la prise de connaissance, s’il est classé comme majeur d’ici là
limit-hours_of_notice72 = 72 heures après la notification initiale
limit-month_of_notice = Un mois après le signalement précédent
exempt-not_serious = Il n’est pas qualifié d’incident grave.
exempt-not_high_risk = Le système est déclaré ne pas être à haut risque.
exempt-section_b = Selon l’article 2, § 2, il ne s’applique pas aux produits de l’annexe I, section B.
exempt-older_system = Le système était sur le marché avant l’application des règles sur le haut risque, et l’article 111, § 2, ne le vise pas à cette date. Faites-le confirmer par un juriste.
exempt-too_early = L’article 73 ne s’appliquait pas encore lors de la prise de connaissance.
exempt-other_regime = En présence d’obligations équivalentes en droit de l’Union, seule une violation de droits fondamentaux est signalée à ce titre (article 73, § 9 et 10).
exempt-no_breach = Il n’est pas qualifié de violation de données à caractère personnel.
exempt-not_major = Il est classé comme non majeur.
exempt-not_significant = Il est qualifié de non important.
meaning-undeclared = Il ne s’applique que si le système est à haut risque, ce qui n’a pas été déclaré.
meaning-deployer = Informez immédiatement le fournisseur, puis l’importateur ou le distributeur et l’autorité. Le délai vous incombe si le fournisseur est injoignable (article 26, § 5).
meaning-provider = Signalez-le immédiatement à l’autorité de surveillance du marché du lieu de l’incident, ou au Bureau de l’IA s’il vous supervise. Un premier signalement incomplet est admis.
meaning-supervisor = Pour un établissement financier, cette autorité est en principe son superviseur financier (article 74, § 6).
meaning-unsettled = Demandez à un juriste s’il s’impose déjà : l’article 73 s’applique à partir du { $applies }, mais les règles sur le haut risque qui le fondent à partir du { $rests }.
meaning-data_breach = Le responsable du traitement notifie l’autorité de contrôle dans les meilleurs délais, sauf si un risque pour les personnes est improbable. Un sous-traitant informe le responsable.
meaning-dora_initial = Notifiez à l’autorité compétente tout incident majeur lié aux TIC (règlement délégué (UE) 2025/301, article 5). Le report pour week-end dont bénéficient certaines entités n’est pas pris en compte ici.
meaning-dora_intermediate = Il est dû même si rien n’a changé.
meaning-dora_final = Le mois court à partir du dernier rapport intermédiaire.
meaning-nis2_warning = Alertez le CSIRT ou l’autorité compétente en cas d’incident important (directive (UE) 2022/2555, article 23, § 4). Le droit national en fixe le détail.
meaning-nis2_notification = Elle comprend une évaluation initiale. Un prestataire de services de confiance n’a que 24 heures.
meaning-nis2_final = Si l’incident est alors toujours en cours, un rapport d’avancement est dû à la place.
state-late = Signalé en retard, le { $time }
state-sent = Signalé le { $time }
state-missed = Dépassé, sans signalement consigné
state-hours = il reste { $count } heures
state-minutes =
    il reste { $count } { $count-n ->
        [one] minute
       *[other] minutes
    }
state-unclassified = Pas encore classé. S’il est majeur, il reste au plus 4 heures après cette décision
state-waiting = Pas encore commencé
hold-in-force = Gel { $record }, en vigueur
hold-released = Gel { $record }, levé
hold-none = Aucun. Ce qui est épinglé peut expirer ou être effacé.
hold-lacking = Non gelé, et peut expirer ou être effacé : { $what }.
note = Note
nothing-pinned = Rien n’est encore épinglé.
timeline-heading = Chronologie
timeline-cut = La liste donne { $shown } entrées sur { $count }. Le lot les contient toutes.
history-heading = Historique de ce dossier

## The records

records-heading = Les entrées
actions-span = La première action a eu lieu le { $first }, et la dernière le { $last }.
imported =
    Historique importé : { $count } { $count-n ->
        [one] action
       *[other] actions
    } sur { $all } ({ $share }).
imported-meaning = Il a été lu dans des transcriptions entre le { $first } et le { $last }, et non enregistré au fil des événements. Rien ne montre qu’une transcription était intacte avant son importation.
after-the-end =
    { $count } { $count-n ->
        [one] entrée de cette période est parvenue
       *[other] entrées de cette période sont parvenues
    } au journal après son terme. Rien ne prouve qu’il n’y en a pas d’autres.
records-by-kind = Les entrées sont de ces types : { $kinds }.
chart =
    Actions { $days-n ->
        [one] par jour
       *[other] par tranche de { $days } jours
    }, fuseau { $zone }
grade-verified = Vérifié
grade-asserted = Affirmé
grade-imported = Importé
grade-none = Aucune personne
grade-unreadable = Illisible
grade-authorised = Autorisée
grade-unauthorised = Non autorisée
grade-unknown = Inconnue
grade-verified-meaning = Une chaîne de jetons mène à la connexion de la personne chez un émetteur de confiance.
grade-asserted-meaning = Une source, sa clé ou un compte local nomme la personne. Rien ne le prouve.
grade-imported-meaning = La personne a été nommée après coup, lors de l’importation d’une transcription.
grade-none-meaning = Un compte de service a agi, ou personne n’a été nommé.
grade-unreadable-meaning = Les faits de l’entrée ont disparu : son niveau n’a pas pu être lu.
grade-authorised-meaning = L’action relevait de ce que la personne avait autorisé.
grade-unauthorised-meaning = L’action sortait de ce que la personne avait autorisé.
grade-unknown-meaning = Aucune autorisation enregistrée ne permet de juger l’action.
person-removed =
    Pour { $count } { $count-n ->
        [one] action
       *[other] actions
    }, l’identité de la personne est effacée ou expirée. Le niveau demeure, mais ne peut plus être contrôlé.
person-gone = Effacée, expirée ou retenue
not-directed = ne l’a pas autorisé
breach-time = L’autorisation n’était pas en vigueur à ce moment
breach-tool = L’autorisation ne cite pas cet outil
breach-resource = L’autorisation ne couvre pas cette ressource
breach-scope = Cet outil n’a pas été délégué à cet agent
breach-arguments = L’autorisation ne permet pas ces arguments
kind-tool_call = Appel d’outil
kind-tool_result = Résultat
kind-spawn_agent = Lancement d’un agent
kind-send_message = Message
kind-followup_task = Tâche supplémentaire
kind-prompt = Instruction
kind-reply = Réponse
kind-approval = Approbation
kind-override = Intervention
kind-stop = Arrêt
kind-match = Correspondance
kind-policy = Politique
kind-declaration = Déclaration
kind-grant = Accès privilégié
remark-denied = refusé
remark-error = erreur
remark-timeout = délai dépassé
remark-cancelled = annulé
remark-1_of_2_confirmed = 1 confirmation sur 2
remark-1_of_2_confirmed_before_the_action = 1 confirmation sur 2 avant la mesure
remark-0_of_2_confirmed_before_the_action = 0 confirmation sur 2 avant la mesure

## Exceptions

exceptions-heading = Anomalies
listing = { $title } : { $count }
not-judged = non jugé
none-found = aucune
unjudged =
    Sans autorisation enregistrée, on ne peut juger si une action était autorisée. C’est le cas de { $count } { $count-n ->
        [one] action
       *[other] actions
    } sur { $all }.
topic-damaged = Entrées endommagées
topic-damaged-meaning = Une partie a été altérée, ou a disparu sans motif enregistré.
topic-match_not_confirmed_twice = Correspondances sans double confirmation
topic-match_not_confirmed_twice-meaning = Une seule personne a confirmé, ou une mesure a été prise trop tôt.
topic-unauthorised = Actions non autorisées
topic-unauthorised-meaning = La personne au nom de laquelle elles ont été menées ne les avait pas autorisées.
topic-denied = Tentatives refusées
topic-denied-meaning = Un agent a tenté une action, qu’un garde-fou ou une personne a refusée.
topic-contradicted = Comptes rendus contradictoires
topic-contradicted-meaning = Deux comptes rendus d’un même appel divergent.
topic-sealed = Messages illisibles
topic-sealed-meaning = Un agent s’est adressé à un autre, et seul le texte chiffré a été envoyé.
topic-unsuccessful = Actions sans succès
topic-unsuccessful-meaning = L’action a échoué, a dépassé son délai, ou a été annulée ou refusée.
topic-unattributed = Actions sans personne
topic-unattributed-meaning = Un compte de service a agi, ou personne n’a été nommé. L’article 12 n’exige pas de nom.
topic-model_change = Première utilisation d’un autre modèle par un agent
topic-policy_change = Modifications de la politique et de la déclaration
topic-intervention = Interventions et arrêts
topic-break_glass = Accès d’urgence
gap-sealed_delegation = Ce qu’un agent a dit à un autre est chiffré, sans copie lisible.
gap-opaque_compaction = L’historique a été remplacé par un résumé illisible.
gap-provider_state = Le contexte antérieur manque : la requête ne le désignait que par un identifiant.
gap-events_dropped = Des événements manquent, car la file d’attente d’un hook était pleine.
gap-text_not_recorded = Ce qui a été dit à un agent, ou ce qu’il a dit, n’a pas été enregistré.
gap-hosted_search = Le fournisseur du modèle a fait une recherche, et les passages lus manquent.
gap-result_not_recorded = Ce qu’un appel a renvoyé n’est pas enregistré sous une forme lisible.
gap-damaged_line = Une ligne d’une transcription est endommagée et en partie perdue.
gap-sealed_reasoning = Le raisonnement du modèle est scellé ; au mieux, un résumé est lisible.
gap-other = Il manque quelque chose que cette version ne sait pas nommer.

## Persons

persons-heading = Les personnes et leurs agents
no-persons = Aucune de ces actions ne nomme de personne.
persons =
    Des agents ont agi au nom de { $count } { $count-n ->
        [one] personne
       *[other] personnes
    }. Ce rapport ne les présente que globalement, ou sous un pseudonyme identique dans tous les rapports de ce système. Un pseudonyme reste une donnée à caractère personnel.
band = De { $least } à { $most } actions
band-last = { $least } actions ou plus
band-persons =
    { $count-n ->
        [one] personne
       *[other] personnes
    }
chains-heading = Les chaînes de délégation les plus utilisées
chain-use =
    { $count } { $count-n ->
        [one] action
       *[other] actions
    }, la première dans l’entrée { $record }
names-heading = Annexe : liste nominative
names-meaning = Cette annexe a été demandée, et cette demande est enregistrée. Elle suit l’ordre alphabétique. Un nombre indique combien d’actions des agents ont menées au nom d’une personne, autorisées ou non. Il ne mesure le travail de personne. Qui a deux identités figure deux fois, sauf si elles ont été rapprochées.

## The auditors' work

tracked-heading = Constats ouverts par le serveur
tracked-note = Le serveur surveille les nouvelles entrées et ouvre lui-même ces constats. Sont cités ceux qui ont commencé avant la fin de la période et n’étaient pas réglés avant son début. Leur état est déclaré par le serveur, à la date d’établissement de ce rapport. L’entrée de la première colonne a ouvert le constat, et chaque étape ultérieure est aussi une entrée.
tracked-rule-silent_source = Une source est devenue silencieuse
tracked-rule-late_source = Une source envoie en retard
tracked-rule-not_understood = Des données reçues n’ont pas été comprises
tracked-rule-unauthorised = Actions non autorisées
tracked-rule-repeatedly_denied = Appels refusés à plusieurs reprises
tracked-rule-no_person = Actions sans personne
tracked-rule-new_tool = Un nouvel outil
tracked-rule-new_model = Un nouveau modèle
tracked-rule-changed_tool = La description d’un outil a changé
tracked-rule-contradiction = Des signalements se contredisent
tracked-rule-failing_anchor = Un ancrage échoue
tracked-rule-other_history = Un témoin a vu un autre historique
tracked-rule-damaged_record = Une entrée est endommagée
tracked-rule-silent_machine = Une machine ne donne plus de nouvelles
tracked-rule-lagging_siem = Un SIEM a pris du retard
tracked-rule-failed_check = Une vérification du journal a échoué
tracked-rule-team_rule = Une règle de l’équipe s’est déclenchée
tracked-severity-high = Élevée
tracked-severity-medium = Moyenne
tracked-severity-low = Faible
tracked-status-later = Modifié après la période
tracked-status-open = Ouvert, échéance le { $day }
tracked-status-accepted = Accepté le { $day }
tracked-status-closed = Clos le { $day }
tracked-status-incident = Devenu un incident le { $day }

audit-heading = Échantillons et examens
no-samples = Aucun échantillon de cette période n’est enregistré.
no-reviews = Aucune entrée n’a été examinée.
sample-method = Un échantillon réunit les actions ayant le plus petit SHA-256 de la racine du point de contrôle, du numéro de l’entrée sur 8 octets gros-boutistes et du mot de l’auditeur en UTF-8. Le fichier CSV permet de le tirer à nouveau.
sample = Échantillon { $number }
sample-size =
    { $count } { $count-n ->
        [one] action
       *[other] actions
    } sur { $population }
sample-seed =
    La racine du point de contrôle de { $size } { $size-n ->
        [one] entrée
       *[other] entrées
    }
reviews-heading = Toutes les notes d’examen : { $count }
reviewed-by = Examiné par { $account } le { $time } :
reviews-elsewhere = Ses { $count } notes d’examen figurent sous « Échantillons et examens ».

## Changes and governance

changes-heading = Modifications et contrôle
governance-heading = Conservation, gels et accès
governance-expired = Entrées dont des parties ont expiré
governance-erased = Entrées dont des parties ont été effacées sur demande
governance-holds = Gels juridiques en vigueur à la fin de la période
governance-requests = Demandes d’accès privilégié
governance-approved = Demandes approuvées, chacune par une autre personne
governance-break-glass = Accès d’urgence, pris sans approbation
governance-unreviewed = Accès d’urgence non encore examinés
governance-reads = Consultations enregistrées
governance-exports = Exportations

## Verifying

checkpoint-heading = Point de contrôle et ancrages
checkpoint-meaning = Ce document repose sur l’état du journal à ce point de contrôle signé. Conservez-le hors de portée de l’organisation : il permet de déceler toute réécriture ultérieure d’une entrée qu’il couvre.
checkpoint-attached = { checkpoint-meaning } Son texte exact est joint à ce PDF sous le nom checkpoint.txt.
checkpoint-size =
    { $size } { $size-n ->
        [one] entrée
       *[other] entrées
    }, toutes périodes confondues
anchor-witness = Témoin : { $name }
anchor-timestamps = Horodatage : { $name }
anchor-conflict = Il a vu un autre historique
anchor-never = Jamais
no-anchors = Personne d’autre ne l’a signé : aucun témoin ni service d’horodatage n’est configuré.
anchors-meaning = Ce tableau repose sur les dires du serveur. Les signatures sont dans le lot ; donnez au vérificateur les clés de vos témoins avec --policy, et les certificats racines d’un service d’horodatage avec --tsa-roots.
verify-heading = Comment vérifier
verify-in-pack = Ce rapport a été remis dans un dossier de preuves, appelé ici pack.zip. Ouvrez-y verifier.html et donnez-lui le fichier ZIP.
verify-ask = Ce fichier seul ne porte aucune signature du journal. Demandez le dossier de preuves, qui contient les chiffres et les entrées signées qui les fondent.
verify-ask-whole = { verify-ask } Il couvre toute la période, et non cette seule sélection.
verify-own = Vérifiez sur votre propre machine, avec une copie de Whosent ou de sa page hors ligne qui ne vient pas de l’organisation. Remplacez KEY par la clé de vérification, après l’avoir comparée à une copie reçue par une autre voie.
verify-pass = Une vérification réussie montre que les entrées ont été signées avec cette clé, sont tout ce que le journal signé a enregistré pendant la période, et donnent les lignes du fichier CSV ainsi que les chiffres que le PDF du dossier cite comme source. Que ses pages montrent ces chiffres repose sur la signature de l’organisation ; le vérificateur affiche donc les principaux totaux. Il en va de même des incidents et des sources qui n’ont rien envoyé. Une personne vérifiée n’est prouvée que si vous donnez aussi les clés de son fournisseur d’identité, avec --issuers.
pack-names = Dans un dossier de preuves, bundle.jsonl, records.csv et figures.json nomment des personnes, même si le rapport ne le fait pas. Ne les remettez qu’à qui peut connaître ces noms.
verify-incident = Ce dossier a été remis avec les entrées signées, dans une archive appelée ici incident.zip. { verify-own }
verify-incident-pass = Une vérification réussie montre que ces entrées figurent dans le journal signé, et non qu’elles sont les seules à concerner l’incident. Le moment de la prise de connaissance, la qualification et les notes sont les dires de leurs auteurs.
unshown-heading = Ce que les preuves ne montrent pas
unshown-complete = Que tout a été enregistré, ou est exact. Le journal ne contient que ce que ses sources ont envoyé. Un agent qui les a contournées n’a laissé aucune entrée, et une source peut se tromper sur une personne, une heure ou une issue.
unshown-rewritten = Que le journal n’a jamais été réécrit. Qui détient la clé de signature pourrait le réécrire et le signer à nouveau, sauf si un témoin l’a vu ou si un point de contrôle a été conservé ailleurs.
unshown-declared = Qu’une déclaration est exacte, ou que rien d’extérieur à la période n’a été omis, comme une importation ultérieure ou une autre déclaration.
cuts = Un long texte tiré de l’entrée d’un agent est abrégé par « … ». Un caractère invisible, ou absent de toute police, est écrit [U+XXXX].
translation = Cette traduction n’a pas été relue par un juriste. Le texte tiré du journal est cité sans traduction.

## ISO/IEC 42001

iso-heading = Annexe : ISO/IEC 42001, mesure A.6.2.8
iso-meaning = Cette mesure demande à un organisme de décider à quelles phases du cycle de vie d’un système d’IA il tient des journaux d’événements, au moins pendant l’utilisation. Le tableau indique où trouver les preuves. Il repose sur un résumé public de la mesure et ne revendique aucune conformité à la norme.
iso-phases = A-t-on décidé quand journaliser ?
iso-phases-limit = Une décision sur la conception, les essais ou le retrait.
iso-use = Les événements ont-ils été journalisés pendant l’utilisation ?
iso-use-limit = Qu’aucune utilisation n’a contourné les sources.
iso-content = Les journaux montrent-ils ce que le système a fait, et ses écarts ?
iso-content-limit = Que cela suffit au regard de la destination.
iso-keeping = Les journaux sont-ils conservés et protégés ?
iso-keeping-limit = Que les durées répondent aux obligations de l’organisme.
