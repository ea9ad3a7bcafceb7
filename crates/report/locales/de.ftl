### Die Texte des Berichts auf Deutsch. Sie wurden nicht juristisch geprüft.

## Formats

language = Deutsch
format-thousands = {"."}
format-decimal = ,
format-percent = {"\u00A0"}%
format-date = { $day }.{ $month }.{ $year }
format-day = { $day }. { $month } { $year }
month-1 = Januar
month-2 = Februar
month-3 = März
month-4 = April
month-5 = Mai
month-6 = Juni
month-7 = Juli
month-8 = August
month-9 = September
month-10 = Oktober
month-11 = November
month-12 = Dezember
weekday-Mon = Mo
weekday-Tue = Di
weekday-Wed = Mi
weekday-Thu = Do
weekday-Fri = Fr
weekday-Sat = Sa
weekday-Sun = So
hours =
    { $count } { $count-n ->
        [one] Stunde
       *[other] Stunden
    }
days =
    { $count } { $count-n ->
        [one] Tag
       *[other] Tage
    }
months =
    { $count } { $count-n ->
        [one] Monat
       *[other] Monate
    }

## Every page

report-title = Bericht zu den Aufzeichnungspflichten nach Artikel 12
mark-draft = Entwurf
mark-selection = Eine Auswahl
foot =
    Stand { $time } · Prüfpunkt über { $size } { $size-n ->
        [one] Eintrag
       *[other] Einträge
    }, Wurzel { $root }…
pdf-page = Seite { $page } von { $pages }
pdf-article = Artikel
pdf-binds = Gilt die Pflicht für dieses System?
pdf-evidence = Was die Nachweise zeigen
pdf-to-close = Abhilfe:
pdf-records = Siehe im Protokoll:
pdf-no-glyphs = Für { $count } der Zeichen in diesem Dokument ist keine Schrift installiert.
pdf-no-glyphs-meaning = Sie sind als Codepunkt geschrieben. Die CSV-Datei und das Bündel enthalten sie unverändert.
list-cut = Aufgeführt sind die ersten { $shown } von { $count }. Die CSV-Datei enthält jeden Eintrag.
erased = Gelöscht
no-account = Befehlszeile oder gelöschtes Konto
article = Artikel { $number }
articles = Artikel { $numbers }

## Labels

exported = Exportiert
exported-by = { $time }, von { $account }
exported-by-command = { $time }, an der Befehlszeile des Servers
label-system = System
label-period = Zeitraum
label-entity = Rechtsträger
label-provider = Anbieter
label-version = Version
label-purpose = Zweckbestimmung
label-role = Rolle
label-class = Risikoklasse
label-placed = In Verkehr oder in Betrieb seit
label-changed = Erhebliche Änderung der Konzeption
label-circumstances = Umstände
label-hours = Erwartete Betriebszeit
label-overseer = Menschliche Aufsicht
label-recipient = Empfänger
label-issued = Ausgefertigt
label-opened = Eröffnet
label-closed = Geschlossen
label-aware = Kenntnis seit
label-assessed = Bewertung
label-holds = Löschsperren
label-drawn = Gezogen
label-size = Umfang
label-seed = Startwert
label-word = Wort des Prüfers
label-reviewed = Einträge mit Vermerk
label-unreviewed = Einträge ohne Vermerk
label-uncertain = Ohne Vermerk oder außerhalb des Zeitraums
label-root = Wurzel-Hash
label-key = Prüfschlüssel

## Columns

column-account = Konto
column-actions = Aktionen
column-anchor = Wer außerdem signiert hat
column-article = Artikel
column-attribution = Bezug zu einer Person
column-authorisation = Ermächtigung
column-binds = Gilt die Pflicht für dieses System?
column-by = Von
column-count = Anzahl
column-days = Volle Tage
column-duty = Pflicht
column-exception = Auffälligkeit
column-file = Akte
column-finding = Feststellung
column-first = Zuerst
column-from = Von
column-hole = Was die Einträge nicht zeigen können
column-in-period = In diesem Zeitraum
column-known-as = Kennung
column-last = Zuletzt
column-last-signed = Zuletzt signiert
column-late = Verspätet
column-limit = Frist
column-limits = Meldefristen
column-meaning = Bedeutung
column-model = Modell, das neueste zuerst
column-not-shown = Was das nicht zeigt
column-number = Nr.
column-occurred = Zeitpunkt
column-opened = Eröffnet
column-person = Person
column-person-agents = Person und Agenten
column-pseudonym = Pseudonym
column-question = Frage
column-reason = Grund
column-record = Eintrag
column-records = Einträge
column-requirement = Was verlangt wird
column-response = Stellungnahme der Leitung
column-review = Prüfvermerk
column-section = Abschnitt
column-share = Anteil
column-signer = Name und Funktion
column-silent = Tage ohne Daten
column-source = Quelle
column-severity = Schwere
column-state = Stand
column-time = Zeitpunkt
column-to = Bis
column-tool = Werkzeug, das neueste zuerst
column-unsuccessful = Erfolglos
column-verifier = Wer Übereinstimmungen überprüft hat
column-what = Was

## The first page

draft = Dies ist ein Entwurf.
draft-meaning = Er ist noch nicht freigegeben und ausgefertigt.
remade = Dies weicht vom erstellten Bericht ab.
remade-meaning = Er wurde aus demselben Prüfpunkt neu erzeugt, nachdem Einträge gelöscht wurden, abliefen oder eingeschränkt wurden oder Kennungen verknüpft wurden. Die Freigaben gelten dem Original.
selection = Dieser Bericht ist eine Auswahl, nicht der ganze Zeitraum.
selection-meaning = Jede Zahl zählt nur die passenden Einträge: { $filters }.
losses = Einträge gingen verloren, und dieser Bericht erfasst nur ein Protokoll.
running = Der Zeitraum war bei Erstellung dieses Berichts nicht beendet.
running-meaning = Weitere Einträge können folgen.
from-start = Vom Beginn des Protokolls
from-time = Vom { $time }
to-issue = bis zur Erstellung dieses Berichts
to-time = bis ausschließlich { $time }
period-zone = Zeiten gelten für { $zone }. Ein Eintrag gehört zu dem Zeitraum, in dem das Ereignis stattfand.
system-versions =
    { $system }, { $count-n ->
        [one] Version
       *[other] Versionen
    } { $versions }
not-declared = Nicht angegeben
recipient = { $authority }, Aktenzeichen { $case }, auf Anfrage nach Artikel { $article }
attention-heading = Was Aufmerksamkeit erfordert
no-findings = Nichts von dem, wonach dieser Bericht sucht.
more-findings =
    { $count-n ->
        [one] Eine weniger gewichtige Feststellung folgt
       *[other] { $count } weniger gewichtige Feststellungen folgen
    } unten.
logged-heading = Was protokolliert wurde
empty-period = Das Protokoll enthält für diesen Zeitraum keine Einträge.
empty-selection = Kein Eintrag dieses Zeitraums passt.
empty-meaning = Das belegt nicht, dass das System ruhte: Das Protokoll enthält nur, was seine Quellen gesendet haben.
tile-records = jeder Art
tile-actions-all = Aufrufe und Nachrichten
tile-actions-imported = davon { $count } importiert
tile-silent =
    von { $all } { $all-n ->
        [one] Tag
       *[other] Tagen
    }
tile-arguments = Aufrufe mit Eingaben
tile-results = { $share } mit Ergebnissen
disclaimer = Dieser Bericht beschreibt ein Protokoll. Er ist weder Konformitätsbewertung noch Rechtsberatung, und kein Protokoll belegt für sich, dass ein System die Verordnung erfüllt. Die Übersetzung wurde nicht juristisch geprüft.

## Findings

finding-conflict = Ein Zeuge hat einen anderen Verlauf dieses Protokolls gesehen und lehnt diesen ab.
finding-lost = Einträge, die diesen Zeitraum betreffen, gingen verloren.
finding-damaged =
    Der Speicher enthält { $count } { $count-n ->
        [one] beschädigten Eintrag
       *[other] beschädigte Einträge
    }: Der Inhalt ist nicht mehr der signierte.
finding-incident_late =
    Bei { $count-n ->
        [one] einem Vorfall (Akte { $files })
       *[other] { $count } Vorfällen (Akten { $files })
    } wurde eine Meldefrist versäumt.
finding-incident_serious =
    { $count-n ->
        [one] Ein schwerwiegender Vorfall ist noch offen (Akte { $files })
       *[other] { $count } schwerwiegende Vorfälle sind noch offen (Akten { $files })
    }.
finding-incident_open =
    { $count-n ->
        [one] Ein nicht als schwerwiegend bewerteter Vorfall ist noch offen (Akte { $files })
       *[other] { $count } nicht als schwerwiegend bewertete Vorfälle sind noch offen (Akten { $files })
    }.
finding-match =
    Bei { $count } biometrischen { $count-n ->
        [one] Übereinstimmung
       *[other] Übereinstimmungen
    } fehlte die Bestätigung durch zwei Personen.
finding-silence =
    An { $days } von { $all } Tagen hat keine Quelle etwas gesendet. { $count-n ->
        [one] Die Lücke dauerte
       *[other] Die längste von { $count } Lücken dauerte
    } vom { $from } bis zum { $to }.
finding-unauthorised =
    { $count } { $count-n ->
        [one] Aktion lag
       *[other] Aktionen lagen
    } außerhalb dessen, wozu die Person ermächtigt hatte.
finding-denied =
    { $count } { $count-n ->
        [one] Versuch wurde
       *[other] Versuche wurden
    } abgelehnt: { $tools }.
finding-source =
    { $count-n ->
        [one] Eine Quelle schwieg
       *[other] { $count } Quellen schwiegen
    }, während eine andere sendete: { $sources }.
source-silent =
    { $source } ({ $days } { $days-n ->
        [one] Tag
       *[other] Tage
    })
finding-contents = Das Protokoll enthält nachweislich die Eingaben von { $arguments } der Werkzeugaufrufe und die Ergebnisse von { $results }.
finding-break_glass =
    Bei { $count } { $count-n ->
        [one] Notfallzugriff
       *[other] Notfallzugriffen
    } stand die Prüfung noch aus.
finding-late =
    { $count } { $count-n ->
        [one] Eintrag erreichte
       *[other] Einträge erreichten
    } das Protokoll mehr als einen Tag nach dem Ereignis.
finding-paused =
    An { $count } { $count-n ->
        [one] Tag
       *[other] Tagen
    } wurde nichts gesendet, was eine erklärte Pause begründet.
finding-contradicted =
    Bei { $count } { $count-n ->
        [one] Aktion
       *[other] Aktionen
    } widersprechen sich die Meldungen der Quellen.
finding-sealed =
    { $count } { $count-n ->
        [one] Nachricht zwischen Agenten kam
       *[other] Nachrichten zwischen Agenten kamen
    } nur verschlüsselt an.
finding-gaps = Die Nachweise sind lückenhaft zu Artikel { $articles }.
finding-unreadable =
    { $count } { $count-n ->
        [one] Eintrag war abgelaufen oder gelöscht und konnte
       *[other] Einträge waren abgelaufen oder gelöscht und konnten
    } nicht bewertet werden.
finding-undeclared = Die Rolle der Organisation und die Risikoklasse des Systems sind nicht angegeben.
finding-unwitnessed = Kein externer Zeuge hat das Protokoll mitsigniert; wer den Server führt, könnte es unbemerkt umschreiben.
finding-gone = Die verbliebenen Einträge zeigen diese Feststellung nicht mehr.

## Handing it in

further-heading = Weitere Feststellungen
scope-heading = Prüfungsumfang
conclusion-heading = Prüfungsurteil
responses-heading = Feststellungen und Stellungnahme der Leitung
not-written = Dies steht noch aus.
written-by = Verfasst von { $account } am { $time }, in Eintrag { $record }.
sign-offs-heading = Freigabe
no-sign-offs = Niemand hat ihn freigegeben.
sign-offs-meaning = Eine Freigabe ist ein Eintrag eines angemeldeten Kontos unter dem Namen, den sein Inhaber eingegeben hat. Sie ist keine qualifizierte elektronische Signatur. Jede verweist auf die obigen Texte und auf diesen Hashwert des mit Eintrag { $record } erstellten Berichts:

## The declaration

system-heading = Das System laut Erklärung
declared-on = Die Organisation hat dies am { $time } in Eintrag { $record } erklärt. Die Richtigkeit wird nicht geprüft.
role-provider = Anbieter
role-deployer = Betreiber
role-both = Anbieter und Betreiber
class-high = Hochrisiko-KI-System
class-other = Kein Hochrisiko-KI-System
class-with-annex = { $class }: { $annex }
not-placed = Noch nicht
hours-always = Durchgehend
annex-I = Anhang I ohne Angabe des Abschnitts, gelesen als Abschnitt A
annex-IA = Anhang I Abschnitt A, ein Produkt wie Medizinprodukte, Spielzeug oder Aufzüge
annex-IB = Anhang I Abschnitt B, ein Produkt wie Fahrzeuge, Luftfahrzeuge oder Maschinen
annex-III1a = Anhang III Nummer 1 Buchstabe a, biometrische Fernidentifizierung
annex-III1b = Anhang III Nummer 1 Buchstabe b, biometrische Kategorisierung
annex-III1c = Anhang III Nummer 1 Buchstabe c, Emotionserkennung
annex-III2 = Anhang III Nummer 2, kritische Infrastruktur
annex-III3 = Anhang III Nummer 3, allgemeine und berufliche Bildung
annex-III4 = Anhang III Nummer 4, Beschäftigung und Personalmanagement
annex-III5a = Anhang III Nummer 5 Buchstabe a, Anspruch auf öffentliche Leistungen und Dienste
annex-III5b = Anhang III Nummer 5 Buchstabe b, Kreditwürdigkeit
annex-III5c = Anhang III Nummer 5 Buchstabe c, Lebens- und Krankenversicherung
annex-III5d = Anhang III Nummer 5 Buchstabe d, Notrufe und Triage
annex-III6 = Anhang III Nummer 6, Strafverfolgung
annex-III7 = Anhang III Nummer 7, Migration, Asyl und Grenzkontrolle
annex-III8 = Anhang III Nummer 8, Rechtspflege und demokratische Prozesse
circumstance-public_authority = Es ist zur Verwendung durch Behörden bestimmt
circumstance-financial_institution = Die Organisation ist ein Finanzinstitut und unterliegt DORA
circumstance-workplace = Es wird am Arbeitsplatz gegenüber Arbeitnehmern verwendet
circumstance-equivalent_reporting = Sein Anbieter hat gleichwertige Meldepflichten im Sinne von Artikel 73 Abs. 9 oder 10
circumstance-nis2 = Die Organisation ist eine wesentliche oder wichtige Einrichtung nach NIS2

## Whether a provision binds

binds-unknown = Nicht bekannt
binds-no = Nicht anwendbar
binds-waived = Laut Erklärung ausgenommen
binds-other_party = Gilt für die andere Partei
binds-after_change = Erst nach erheblicher Änderung
binds-since = Gilt seit dem { $day }
binds-from = Gilt ab dem { $day }
because-undeclared = Die Risikoklasse des Systems ist nicht angegeben.
because-not_high_risk = Die Pflicht gilt nur für Hochrisiko-KI-Systeme, und dieses ist laut Erklärung keines.
because-section_b = Nach Artikel 2 Abs. 2 gilt die Pflicht nicht für Produkte nach Anhang I Abschnitt B.
because-not_biometric = Erfasst ist nur die biometrische Fernidentifizierung, Anhang III Nummer 1 Buchstabe a.
because-waived = Unionsrecht oder nationales Recht kann Strafverfolgung, Migration, Grenzkontrolle und Asyl ausnehmen.
because-other_party = Dies ist keine Pflicht der angegebenen Rolle. Sie gilt ab dem { $day }.
because-after_change = Das System war vor dem { $day } in Verkehr. Nach Artikel 111 Abs. 2 wird es erst erfasst, wenn es danach in seiner Konzeption erheblich verändert wird.
because-high_risk = Das System ist laut Erklärung ein Hochrisiko-KI-System.
because-significant_change = Es ist ein Bestandssystem, für das zu diesem Tag eine erhebliche Änderung der Konzeption erklärt ist (Artikel 111 Abs. 2).
because-public_authority = Es ist ein für Behörden bestimmtes Bestandssystem und muss die Anforderungen bis zu diesem Tag erfüllen (Artikel 111 Abs. 2).

## The provisions

provisions-heading = Die Vorschriften
provisions-law = Artikel 12 der Verordnung (EU) 2024/1689 gilt nur für Hochrisiko-KI-Systeme, und ein Agent ist nicht schon als solcher eines. Er schreibt weder Signaturen noch ein Format vor. Er verlangt nicht, die Person hinter einer Aktion zu benennen: Nur bei biometrischer Fernidentifizierung fragt er, wer ein Ergebnis überprüft hat.
law-as-of = Das Recht ist mit Stand vom { $day } sinngemäß wiedergegeben, mit den Daten der Verordnung (EU) 2026/1744. Dies ist keine Rechtsberatung.
provisions-key = Die Pflichten der angegebenen Rolle stehen zuerst. Die Nachweise werden unabhängig davon bewertet, ob eine Vorschrift gilt. „Vorhanden“ heißt, dass das Protokoll solche Ereignisse enthält, nicht dass sie der Zweckbestimmung angemessen sind.
number-recording = 12 Abs. 1
number-risks = 12 Abs. 2 Buchst. a
number-post_market = 12 Abs. 2 Buchst. b
number-deployer_monitoring = 12 Abs. 2 Buchst. c
number-period_of_use = 12 Abs. 3 Buchst. a
number-reference_database = 12 Abs. 3 Buchst. b
number-matched_input = 12 Abs. 3 Buchst. c
number-verifiers = 12 Abs. 3 Buchst. d
number-two_verifiers = 14 Abs. 5
number-provider_keeps = 19
number-deployer_keeps = 26 Abs. 6
number-monitoring = 26 Abs. 5
number-oversight = 26 Abs. 2
number-informing_workers = 26 Abs. 7
number-biometric = 12 Abs. 3, 14 Abs. 5
requires-recording = Das System ermöglicht die automatische Aufzeichnung von Ereignissen während seines Lebenszyklus
requires-risks = Der Zweckbestimmung angemessene Rückverfolgbarkeit: Ereignisse, die ein Risiko nach Artikel 79 Abs. 1 oder eine wesentliche Änderung erkennen lassen
requires-post_market = Der Zweckbestimmung angemessene Rückverfolgbarkeit: Ereignisse, die die Beobachtung nach dem Inverkehrbringen nach Artikel 72 erleichtern
requires-deployer_monitoring = Der Zweckbestimmung angemessene Rückverfolgbarkeit: Ereignisse für die Überwachung des Betriebs nach Artikel 26 Abs. 5
requires-period_of_use = Beginn und Ende jeder Verwendung
requires-reference_database = Die Referenzdatenbank, mit der die Eingabedaten abgeglichen wurden
requires-matched_input = Die Eingabedaten, die zu einer Übereinstimmung geführt haben
requires-verifiers = Wer die Ergebnisse überprüft hat
requires-two_verifiers = Keine Maßnahme aufgrund einer Identifizierung, bevor zwei Personen sie getrennt bestätigt haben
requires-provider_keeps = Der Anbieter bewahrt die Protokolle für einen der Zweckbestimmung angemessenen Zeitraum von mindestens sechs Monaten auf, sofern anderes Recht nichts anderes vorsieht
requires-deployer_keeps = Der Betreiber bewahrt die Protokolle für einen der Zweckbestimmung angemessenen Zeitraum von mindestens sechs Monaten auf, sofern anderes Recht nichts anderes vorsieht
requires-monitoring = Der Betreiber überwacht den Betrieb und meldet Risiken und schwerwiegende Vorfälle
requires-oversight = Der Betreiber überträgt die menschliche Aufsicht Personen mit der nötigen Kompetenz, Ausbildung und Befugnis
requires-informing_workers = Ein Arbeitgeber informiert die Arbeitnehmer und ihre Vertreter vor der Verwendung
requires-biometric = Weitere Aufzeichnungen und zwei prüfende Personen bei biometrischer Fernidentifizierung
evidence-present = Vorhanden
evidence-gap = Lücke
evidence-declared = Nur erklärt
evidence-elsewhere = Außerhalb des Protokolls
evidence-not_applicable = Nicht anwendbar
no-matches = Keine biometrische Übereinstimmung ist aufgezeichnet

## What the evidence shows

shows-recording =
    { $count } von { $all } { $all-n ->
        [one] Eintrag
       *[other] Einträgen
    } aus Quellen { $count-n ->
        [one] traf
       *[other] trafen
    } binnen einer Stunde nach dem Ereignis ein. Der erste wurde am { $first } geschrieben, der letzte am { $last }.
shows-late =
    { $count } { $count-n ->
        [one] Eintrag traf
       *[other] Einträge trafen
    } mehr als eine Stunde verspätet ein, davon { $very } mehr als einen Tag. Die längste Verzögerung betrug { $delay }, bei Eintrag { $record }.
shows-imported =
    { $count } { $count-n ->
        [one] Aktion wurde
       *[other] Aktionen wurden
    } nachträglich importiert, was keine automatische Aufzeichnung belegt.
shows-failed =
    { $count } von { $all } { $all-n ->
        [one] Aktion
       *[other] Aktionen
    } { $count-n ->
        [one] schlug fehl oder wurde
       *[other] schlugen fehl oder wurden
    } abgelehnt.
shows-unjudged = Keine ließ sich an der Ermächtigung einer Person messen.
shows-judged =
    Von { $all } an der Ermächtigung einer Person gemessenen { $count-n ->
        [one] lag
       *[other] lagen
    } { $count } außerhalb.
shows-changes = Das Modell wechselte { $models }-mal, die Richtlinie oder Erklärung { $policies }-mal. Ob eine Änderung wesentlich ist, kann das Protokoll nicht sagen.
shows-arguments =
    Die Eingaben liegen für { $kept } von { $all } { $all-n ->
        [one] Aufruf
       *[other] Aufrufen
    } vor ({ $share }).
shows-results =
    Die Ergebnisse liegen für { $kept } von { $all } ausgeführten { $all-n ->
        [one] Aufruf
       *[other] Aufrufen
    } vor ({ $share }).
shows-never = Für { $count } wurden sie nie gespeichert.
shows-gone = Für { $count } sind sie abgelaufen oder gelöscht.
shows-unknown = Für { $count } sagt ein älterer Eintrag nicht, ob sein verschlüsseltes Detail sie enthält.
shows-reason = Aufgezeichnete Begründung: { $reason }
shows-volumes =
    { $failed } der Aktionen waren erfolglos. Die Einträge nennen { $models } { $models-n ->
        [one] Modell
       *[other] Modelle
    } und { $tools } { $tools-n ->
        [one] Werkzeug
       *[other] Werkzeuge
    } und enthalten { $messages } { $messages-n ->
        [one] Nachricht
       *[other] Nachrichten
    } zwischen Agenten.
shows-oversight =
    Von Menschen stammen { $approvals } { $approvals-n ->
        [one] Genehmigung
       *[other] Genehmigungen
    }, { $overrides } { $overrides-n ->
        [one] Eingriff
       *[other] Eingriffe
    }, { $stops } { $stops-n ->
        [one] Stopp
       *[other] Stopps
    } und { $verifications } { $verifications-n ->
        [one] Überprüfung
       *[other] Überprüfungen
    }. { $directed } { $directed-n ->
        [one] Aktion lag
       *[other] Aktionen lagen
    } innerhalb der Ermächtigung einer Person.
shows-overseer = Die Erklärung nennt, wer die Aufsicht führt. Deren Kompetenz kann kein Protokoll zeigen.
shows-monitoring =
    Das Protokoll enthält { $reviews } { $reviews-n ->
        [one] Prüfvermerk
       *[other] Prüfvermerke
    } und { $incidents } { $incidents-n ->
        [one] Vorfallakte
       *[other] Vorfallakten
    }. Ob eine Meldung ankam, kann es nicht zeigen.
shows-workers = Das Protokoll zeigt nicht, wer informiert wurde. Das Datenverzeichnis von Whosent nennt für eine solche Information, was über Beschäftigte gespeichert wird.
shows-policy = Laut Richtlinie wird das Geschehen { $facts } aufbewahrt, die Person { $person }, der maskierte Text { $summary } und das verschlüsselte Detail { $detail }.
shows-default-policy = Es ist keine Richtlinie festgelegt. Die Voreinstellung von Whosent bewahrt das Geschehen zwei Jahre auf.
shows-oldest = Ein am { $time } geschriebener Eintrag ist noch lesbar.
shows-young = Kein lesbarer Eintrag dieses Zeitraums ist sechs Monate alt; eine so lange Aufbewahrung zeigt das Protokoll daher noch nicht.
shows-removed =
    In diesem Zeitraum liefen Teile von { $expired } { $expired-n ->
        [one] Eintrag
       *[other] Einträgen
    } ab, und Teile von { $erased } wurden gelöscht.
shows-financial = Ein Finanzinstitut bewahrt die Protokolle mit seiner Dokumentation nach dem Finanzdienstleistungsrecht auf, das längere Fristen vorsehen kann.
shows-uses =
    Nach der Uhr der Quelle { $count-n ->
        [one] begann { $count } Verwendung
       *[other] begannen { $count } Verwendungen
    }.
shows-databases = Diese Datenbanken sind genannt, mit ihrer Häufigkeit: { $names }.
shows-inputs =
    Bei { $count } von { $all } { $all-n ->
        [one] Übereinstimmung
       *[other] Übereinstimmungen
    } sagt der Eintrag, wo die Eingabedaten liegen. Ein Verweis ersetzt sie nicht: Die Organisation muss sie vorlegen können.
shows-verifiers =
    Das Protokoll nennt nach Angabe der Quelle { $count } { $count-n ->
        [one] Person
       *[other] Personen
    } für { $verifications } { $verifications-n ->
        [one] Überprüfung
       *[other] Überprüfungen
    }.
shows-confirmed =
    Von { $all } { $all-n ->
        [one] Übereinstimmung
       *[other] Übereinstimmungen
    } haben zwei verschiedene Personen { $twice } vor jeder Maßnahme bestätigt, und eine prüfende Person hat { $rejected } verworfen. Kompetenz und Unabhängigkeit zeigt das Protokoll nicht.
shows-uncheckable =
    { $count } { $count-n ->
        [one] Übereinstimmung lässt
       *[other] Übereinstimmungen lassen
    } sich nicht mehr prüfen, weil die Angabe einer Person gelöscht oder abgelaufen ist.
lacks-live = Keine Quelle hat zeitnah etwas gesendet.
lacks-days = An { $days } von { $all } Tagen hat keine Quelle etwas gesendet.
lacks-sources =
    { $count-n ->
        [one] Eine Quelle schwieg
       *[other] { $count } Quellen schwiegen
    }, während eine andere sendete.
lacks-damaged =
    { $count } { $count-n ->
        [one] Eintrag ist im Speicher verändert oder fehlt
       *[other] Einträge sind im Speicher verändert oder fehlen
    }.
lacks-actions = Für diesen Zeitraum ist keine Aktion aufgezeichnet.
lacks-outcome =
    Bei { $count } { $count-n ->
        [one] Werkzeugaufruf
       *[other] Werkzeugaufrufen
    } ist kein Ausgang aufgezeichnet.
lacks-model = Kein Eintrag nennt ein Modell; ein Modellwechsel bliebe daher unsichtbar.
lacks-sealed =
    { $count } { $count-n ->
        [one] Nachricht
       *[other] Nachrichten
    } zwischen Agenten kann niemand lesen.
lacks-contents = Eingaben oder Ergebnisse von Werkzeugaufrufen fehlen.
lacks-oversight = Kein Eintrag zeigt, dass ein Mensch das System beaufsichtigt.
lacks-monitoring = Kein Eintrag zeigt, dass jemand die Aufzeichnungen des Systems geprüft hat.
lacks-notices =
    { $count } { $count-n ->
        [one] Meldefrist für einen Vorfall wurde
       *[other] Meldefristen für Vorfälle wurden
    } versäumt.
lacks-term = Die Richtlinie aus Eintrag { $record }, die in oder seit diesem Zeitraum galt, bewahrt Teile des Protokolls kürzer als sechs Monate auf.
lacks-detail = Die Richtlinie aus Eintrag { $record }, die in oder seit diesem Zeitraum galt, bewahrt Eingaben und Ergebnisse nicht sechs Monate auf.
lacks-default-detail = Die Voreinstellung bewahrt Eingaben und Ergebnisse nicht sechs Monate auf.
lacks-uses = Weder eine Verwendung noch eine Übereinstimmung ist aufgezeichnet.
lacks-databases = Keine Verwendung nennt ihre Datenbank.
lacks-use_not_ended =
    Bei { $count } { $count-n ->
        [one] Verwendung
       *[other] Verwendungen
    } fehlt im Zeitraum das Ende.
lacks-match_outside_use =
    { $count } { $count-n ->
        [one] Übereinstimmung gehört
       *[other] Übereinstimmungen gehören
    } zu keiner aufgezeichneten Verwendung.
lacks-match_without_database =
    { $count } { $count-n ->
        [one] Übereinstimmung gehört
       *[other] Übereinstimmungen gehören
    } zu einer Verwendung ohne genannte Datenbank.
lacks-match_without_input =
    Bei { $count } { $count-n ->
        [one] Übereinstimmung
       *[other] Übereinstimmungen
    } sind keine Eingabedaten genannt.
lacks-match_without_verifier =
    Bei { $count } { $count-n ->
        [one] Übereinstimmung
       *[other] Übereinstimmungen
    } ist keine prüfende Person aufgezeichnet.
lacks-match_not_confirmed_twice =
    Bei { $count } { $count-n ->
        [one] Übereinstimmung
       *[other] Übereinstimmungen
    } bestätigte nur eine Person, oder es wurde vor der zweiten Bestätigung gehandelt.
remedy-connect = Die Agenten des Systems über Gateway, Hooks, Traces oder Ereignisse anbinden.
remedy-silence = Klären, warum nichts gesendet wurde. War es geplant, die Pause oder die erwartete Betriebszeit erklären.
remedy-late = Jede Quelle ihre Ereignisse sofort senden lassen.
remedy-damaged = „whosent check“ ausführen und klären, wer den Speicher verändert hat.
remedy-actions = Die Aufrufe der Agenten aufzeichnen oder eine Pause erklären, falls das System nicht verwendet wurde.
remedy-contents = Die Quellen Eingaben und Ergebnisse senden lassen und sie per Richtlinie aufbewahren.
remedy-outcome = Zu jedem Aufruf den Ausgang oder das Ergebnis senden.
remedy-model = Mit jedem Ereignis Name und Version des Modells senden.
remedy-sealed = Neben jeder verschlüsselten Nachricht eine lesbare Kopie senden.
remedy-oversight = Genehmigungen, Eingriffe und Stopps als Ereignisse senden oder Agenten am Gateway durch Personen ermächtigen lassen.
remedy-monitoring = Eine Stichprobe ziehen und zu ihren Einträgen Prüfvermerke aufzeichnen.
remedy-notices = Die Meldung senden und den Zeitpunkt in der Vorfallakte festhalten.
remedy-term = Die Frist verlängern oder sich auf das andere Recht stützen, das die aufgezeichnete Begründung nennt.
remedy-uses = Die Ereignisse jeder Verwendung senden oder eine Pause erklären, falls das System nicht verwendet wurde.
remedy-bounds = In der Sitzung jeder Verwendung use_start und use_end senden.
remedy-database = In jeder Verwendung reference_database senden, mit Name und Version als Ressource.
remedy-input = Die Eingabedaten aufbewahren und ihren Ort als Ressource der Übereinstimmung angeben.
remedy-verifier = Eine Überprüfung mit ihrer Person senden, die auf die Übereinstimmung verweist.
remedy-second = Jede Übereinstimmung vor jeder Maßnahme getrennt von einer zweiten Person bestätigen lassen.

## Coverage

coverage-heading = Abdeckung
calendar = Was an jedem Tag im Protokoll ankam, nach { $zone }
calendar-cut = Was an jedem Tag der letzten { $months } Monate im Protokoll ankam, nach { $zone }
day-recorded = Einträge kamen an
day-partly = Eine Quelle schwieg
day-silent = Keine Daten
day-paused = Erklärte Pause
day-quiet = Kurze Unterbrechung
silence-always = Als Lücke gelten 72 Stunden oder mehr, in denen nach der Zeit der Aufzeichnung nichts gesendet wurde.
silence-in-hours = Als Lücke gelten drei Tage der erwarteten Betriebszeit ({ $hours }), in denen nach der Zeit der Aufzeichnung nichts gesendet wurde.
silence-watched = Gemessen wird ab dem { $from }. Ob das System dann ruhte oder unaufgezeichnet lief, kann das Protokoll nicht sagen. Verspätet ist ein Eintrag, der mehr als eine Stunde nach dem Ereignis ankam.
sources-personal =
    { $count-n ->
        [one] Eine Quelle ist ein persönlicher Schlüssel
       *[other] { $count } Quellen sind persönliche Schlüssel
    } und unter Pseudonym aufgeführt. Ein solcher Schlüssel schweigt bei jeder Abwesenheit, was keine Feststellung ist.
sources-unknown =
    Bei { $count } abgelaufenen oder gelöschten { $count-n ->
        [one] Eintrag
       *[other] Einträgen
    } ist die Quelle nicht mehr bekannt; eine Quelle kann daher stiller wirken, als sie war.
all-sources = Alle Quellen
silences-heading = Lücken, die längste zuerst
pauses-heading = Erklärte Pausen
pause-beforehand = Vorab erklärt, am { $day }.
pause-afterwards = Erst nach ihrem Beginn erklärt, am { $day }.

## Incidents

incidents-heading = Vorfälle
no-incidents = Keine Vorfallakte betrifft diesen Zeitraum.
incidents-later = Vorfälle, die erst nach dem Zeitraum bekannt wurden, sind nicht aufgeführt, auch wenn sie noch offen sind.
incident-title = Vorfallakte { $number }
incident-untitled = Die Akte wurde außerhalb dieses Zeitraums eröffnet; ihr Titel wird daher nicht gezeigt.
incident-open = Noch offen
incident-closed = Geschlossen am { $day }
no-awareness = Der Zeitpunkt der Kenntnis ist nicht erfasst; eine Frist lässt sich nicht angeben, kann aber laufen.
no-limits = Nach Bewertung und Erklärung gilt keine.
limits-meaning = Dies sind Höchstfristen; zu melden ist unverzüglich. Solange eine Frage offen ist, läuft ihre Frist. Dies ist keine Rechtsberatung.
severity-not_serious = Kein schwerwiegender Vorfall
severity-serious = Schwere Schäden an Gesundheit, Sachen oder Umwelt oder eine Verletzung von Grundrechten
severity-death = Tod einer Person
severity-widespread = Weitverbreiteter Verstoß oder schwere und unumkehrbare Störung kritischer Infrastruktur
due = Die Frist endet am { $time }.
duty-state = { $duty }: { $state }
duty-serious_incident = KI-Verordnung Artikel 73
duty-data_breach = DSGVO Artikel 33
duty-dora_initial = DORA, Erstmeldung
duty-dora_intermediate = DORA, Zwischenmeldung
duty-dora_final = DORA, Abschlussmeldung
duty-nis2_warning = NIS2, Frühwarnung
duty-nis2_notification = NIS2, Meldung
duty-nis2_final = NIS2, Abschlussbericht
limit-none = Gilt nicht
limit-fifteen_days = 15 Tage, nach Artikel 73 Abs. 2
limit-ten_days = 10 Tage, nach Artikel 73 Abs. 4
limit-two_days = 2 Tage, nach Artikel 73 Abs. 3
limit-hours_of_awareness72 = 72 Stunden ab Kenntnis
limit-hours_of_awareness24 = 24 Stunden ab Kenntnis
limit-hours_of_classification4 = 4 Stunden ab Einstufung als schwerwiegend
limit-unclassified = 24 Stunden ab Kenntnis, wenn er bis dahin als schwerwiegend eingestuft wird
limit-hours_of_notice72 = 72 Stunden ab der Erstmeldung
limit-month_of_notice = Ein Monat ab der vorangehenden Meldung
exempt-not_serious = Er ist nicht als schwerwiegender Vorfall bewertet.
exempt-not_high_risk = Das System ist laut Erklärung kein Hochrisiko-KI-System.
exempt-section_b = Nach Artikel 2 Abs. 2 gilt die Pflicht nicht für Produkte nach Anhang I Abschnitt B.
exempt-older_system = Das System war vor Geltung der Hochrisiko-Vorschriften in Verkehr, und Artikel 111 Abs. 2 erfasst es zu diesem Zeitpunkt nicht. Lassen Sie dies rechtlich bestätigen.
exempt-too_early = Artikel 73 galt zum Zeitpunkt der Kenntnis noch nicht.
exempt-other_regime = Bei gleichwertigen Pflichten nach anderem Unionsrecht wird hier nur eine Verletzung von Grundrechten gemeldet (Artikel 73 Abs. 9 und 10).
exempt-no_breach = Er ist nicht als Verletzung des Schutzes personenbezogener Daten bewertet.
exempt-not_major = Er ist als nicht schwerwiegend eingestuft.
exempt-not_significant = Er ist als nicht erheblich bewertet.
meaning-undeclared = Die Pflicht gilt nur für ein Hochrisiko-KI-System; dazu liegt keine Erklärung vor.
meaning-deployer = Unverzüglich den Anbieter informieren, dann den Einführer oder Händler und die Behörde. Ist der Anbieter nicht erreichbar, gilt die Frist für Sie (Artikel 26 Abs. 5).
meaning-provider = Unverzüglich der Marktüberwachungsbehörde am Ort des Vorfalls melden, oder dem Büro für Künstliche Intelligenz, falls es Sie beaufsichtigt. Ein unvollständiger Erstbericht ist zulässig.
meaning-supervisor = Bei einem Finanzinstitut ist diese Behörde in der Regel die Finanzaufsicht (Artikel 74 Abs. 6).
meaning-unsettled = Lassen Sie prüfen, ob die Pflicht schon gilt: Artikel 73 gilt ab dem { $applies }, die zugrunde liegenden Hochrisiko-Vorschriften aber erst ab dem { $rests }.
meaning-data_breach = Der Verantwortliche meldet der Aufsichtsbehörde unverzüglich, es sei denn, ein Risiko für Personen ist unwahrscheinlich. Ein Auftragsverarbeiter informiert den Verantwortlichen.
meaning-dora_initial = Einen schwerwiegenden IKT-bezogenen Vorfall der zuständigen Behörde melden (Delegierte Verordnung (EU) 2025/301, Artikel 5). Die Wochenendregel für manche Unternehmen ist hier nicht berücksichtigt.
meaning-dora_intermediate = Sie ist auch fällig, wenn sich nichts geändert hat.
meaning-dora_final = Der Monat läuft ab der letzten Zwischenmeldung.
meaning-nis2_warning = Das CSIRT oder die zuständige Behörde vor einem erheblichen Sicherheitsvorfall warnen (Richtlinie (EU) 2022/2555, Artikel 23 Abs. 4). Das Nähere regelt nationales Recht.
meaning-nis2_notification = Sie enthält eine erste Bewertung. Ein Vertrauensdiensteanbieter hat nur 24 Stunden.
meaning-nis2_final = Dauert der Vorfall dann noch an, ist stattdessen ein Fortschrittsbericht fällig.
state-late = Verspätet gemeldet, { $time }
state-sent = Gemeldet am { $time }
state-missed = Abgelaufen, keine Meldung erfasst
state-hours = noch { $count } Stunden
state-minutes =
    noch { $count } { $count-n ->
        [one] Minute
       *[other] Minuten
    }
state-unclassified = Noch nicht eingestuft. Ist er schwerwiegend, bleiben ab der Einstufung höchstens 4 Stunden
state-waiting = Noch nicht begonnen
hold-in-force = Sperre { $record }, in Kraft
hold-released = Sperre { $record }, aufgehoben
hold-none = Keine. Was angeheftet ist, kann ablaufen oder gelöscht werden.
hold-lacking = Nicht gesperrt, kann ablaufen oder gelöscht werden: { $what }.
note = Notiz
nothing-pinned = Noch ist nichts angeheftet.
timeline-heading = Zeitlicher Ablauf
timeline-cut = Aufgeführt sind { $shown } von { $count } Einträgen. Das Bündel enthält alle.
history-heading = Verlauf dieser Akte

## The records

records-heading = Die Einträge
actions-span = Die erste Aktion fand am { $first } statt, die letzte am { $last }.
imported =
    Importierter Verlauf: { $count } von { $all } { $all-n ->
        [one] Aktion
       *[other] Aktionen
    } ({ $share }).
imported-meaning = Er wurde zwischen dem { $first } und dem { $last } aus Transkripten gelesen und nicht zeitnah aufgezeichnet. Nichts belegt, dass ein Transkript vor dem Import unverändert war.
after-the-end =
    { $count } { $count-n ->
        [one] Eintrag dieses Zeitraums erreichte
       *[other] Einträge dieses Zeitraums erreichten
    } das Protokoll erst nach dessen Ende. Nichts beweist, dass das alle sind.
records-by-kind = Die Einträge sind von diesen Arten: { $kinds }.
chart =
    Aktionen { $days-n ->
        [one] je Tag
       *[other] je { $days } Tage
    }, nach { $zone }
grade-verified = Verifiziert
grade-asserted = Behauptet
grade-imported = Importiert
grade-none = Keine Person
grade-unreadable = Nicht lesbar
grade-authorised = Ermächtigt
grade-unauthorised = Nicht ermächtigt
grade-unknown = Unbekannt
grade-verified-meaning = Eine Token-Kette führt zur Anmeldung der Person bei einem vertrauenswürdigen Aussteller.
grade-asserted-meaning = Eine Quelle, ihr Schlüssel oder ein lokales Konto nennt die Person. Bewiesen ist das nicht.
grade-imported-meaning = Die Person wurde nachträglich beim Import eines Transkripts benannt.
grade-none-meaning = Ein Dienstkonto handelte, oder niemand wurde genannt.
grade-unreadable-meaning = Die Angaben des Eintrags fehlen; seine Einstufung war daher nicht lesbar.
grade-authorised-meaning = Die Aktion lag innerhalb dessen, wozu die Person ermächtigt hatte.
grade-unauthorised-meaning = Die Aktion lag außerhalb dessen, wozu die Person ermächtigt hatte.
grade-unknown-meaning = Es ist keine Ermächtigung aufgezeichnet, an der sich die Aktion messen ließe.
person-removed =
    Bei { $count } { $count-n ->
        [one] Aktion
       *[other] Aktionen
    } ist die Angabe der Person gelöscht oder abgelaufen. Die Einstufung bleibt, lässt sich aber nicht mehr prüfen.
person-gone = Gelöscht, abgelaufen oder zurückgehalten
not-directed = hat dazu nicht ermächtigt
breach-time = Die Ermächtigung galt zu dieser Zeit nicht
breach-tool = Die Ermächtigung nennt dieses Werkzeug nicht
breach-resource = Die Ermächtigung erfasst diese Ressource nicht
breach-scope = Dieses Werkzeug wurde dem Agenten nicht weitergegeben
breach-arguments = Die Ermächtigung erlaubt diese Eingaben nicht
kind-tool_call = Werkzeugaufruf
kind-tool_result = Ergebnis
kind-spawn_agent = Start eines Agenten
kind-send_message = Nachricht
kind-followup_task = Folgeauftrag
kind-prompt = Anweisung
kind-reply = Antwort
kind-approval = Genehmigung
kind-override = Eingriff
kind-stop = Stopp
kind-match = Übereinstimmung
kind-policy = Richtlinie
kind-declaration = Erklärung
kind-grant = Privilegierter Zugriff
remark-denied = abgelehnt
remark-error = Fehler
remark-timeout = Zeitüberschreitung
remark-cancelled = abgebrochen
remark-1_of_2_confirmed = 1 von 2 Bestätigungen
remark-1_of_2_confirmed_before_the_action = 1 von 2 Bestätigungen vor der Maßnahme
remark-0_of_2_confirmed_before_the_action = 0 von 2 Bestätigungen vor der Maßnahme

## Exceptions

exceptions-heading = Auffälligkeiten
listing = { $title }: { $count }
not-judged = nicht beurteilt
none-found = keine
unjudged =
    Ohne aufgezeichnete Ermächtigung lässt sich nicht beurteilen, ob eine Aktion gedeckt war. Das betrifft { $count } von { $all } { $all-n ->
        [one] Aktion
       *[other] Aktionen
    }.
topic-damaged = Beschädigte Einträge
topic-damaged-meaning = Ein Teil wurde verändert oder fehlt ohne aufgezeichneten Grund.
topic-match_not_confirmed_twice = Nicht zweifach bestätigte Übereinstimmungen
topic-match_not_confirmed_twice-meaning = Nur eine Person bestätigte, oder es wurde zu früh gehandelt.
topic-unauthorised = Nicht ermächtigte Aktionen
topic-unauthorised-meaning = Die Person, in deren Namen gehandelt wurde, hatte nicht dazu ermächtigt.
topic-denied = Abgelehnte Versuche
topic-denied-meaning = Ein Agent versuchte etwas, und eine Schutzvorkehrung oder ein Mensch lehnte ab.
topic-contradicted = Widersprüchliche Meldungen
topic-contradicted-meaning = Zwei Meldungen desselben Aufrufs weichen voneinander ab.
topic-sealed = Nicht lesbare Nachrichten
topic-sealed-meaning = Ein Agent wandte sich an einen anderen, und gesendet wurde nur Chiffretext.
topic-unsuccessful = Erfolglose Aktionen
topic-unsuccessful-meaning = Die Aktion schlug fehl, lief zu lange, wurde abgebrochen oder abgelehnt.
topic-unattributed = Aktionen ohne Person
topic-unattributed-meaning = Ein Dienstkonto handelte, oder niemand wurde genannt. Artikel 12 verlangt keinen Namen.
topic-model_change = Erste Verwendung eines anderen Modells durch einen Agenten
topic-policy_change = Änderungen von Richtlinie und Erklärung
topic-intervention = Eingriffe und Stopps
topic-break_glass = Notfallzugriffe
gap-sealed_delegation = Was ein Agent einem anderen mitteilte, liegt nur verschlüsselt vor.
gap-opaque_compaction = Der Verlauf wurde durch eine nicht lesbare Zusammenfassung ersetzt.
gap-provider_state = Früherer Kontext fehlt: Die Anfrage nannte nur seine Kennung.
gap-events_dropped = Ereignisse fehlen, weil der Zwischenspeicher eines Hooks voll war.
gap-text_not_recorded = Was einem Agenten gesagt wurde oder was er sagte, wurde nicht aufgezeichnet.
gap-hosted_search = Der Modellanbieter hat gesucht, und die gelesenen Passagen fehlen.
gap-result_not_recorded = Was ein Aufruf zurückgab, ist nicht lesbar aufgezeichnet.
gap-damaged_line = Eine Zeile eines Transkripts ist beschädigt und teilweise verloren.
gap-sealed_reasoning = Die Überlegungen des Modells sind versiegelt; lesbar ist höchstens eine Zusammenfassung.
gap-other = Es fehlt etwas, das diese Version nicht benennen kann.

## Persons

persons-heading = Personen und ihre Agenten
no-persons = Keine dieser Aktionen nennt eine Person.
persons =
    Agenten handelten im Namen von { $count } { $count-n ->
        [one] Person
       *[other] Personen
    }. Dieser Bericht zeigt sie nur in Summe oder unter einem Pseudonym, das in jedem Bericht zu diesem System gleich bleibt. Auch ein Pseudonym ist personenbezogen.
band = { $least } bis { $most } Aktionen
band-last = { $least } Aktionen oder mehr
band-persons =
    { $count-n ->
        [one] Person
       *[other] Personen
    }
chains-heading = Die häufigsten Delegationsketten
chain-use =
    { $count } { $count-n ->
        [one] Aktion
       *[other] Aktionen
    }, die erste in Eintrag { $record }
names-heading = Anlage: Personen mit Namen
names-meaning = Diese Anlage wurde angefordert, und das ist aufgezeichnet. Sie ist alphabetisch geordnet. Eine Zahl sagt, wie viele Aktionen Agenten im Namen einer Person ausführten, ob ermächtigt oder nicht. Sie misst niemandes Leistung. Wer zwei Kennungen hat, erscheint zweimal, sofern sie nicht verknüpft wurden.

## The auditors' work

tracked-heading = Vom Server eröffnete Feststellungen
tracked-note = Der Server beobachtet neue Einträge und eröffnet diese Feststellungen selbst. Aufgeführt sind jene, die bis zum Ende des Zeitraums begannen und nicht vor ihm erledigt waren. Ihr Stand ist eine Angabe des Servers zum Zeitpunkt der Erstellung dieses Berichts. Der Eintrag in der ersten Spalte hat die Feststellung eröffnet, und jeder weitere Schritt ist ebenfalls ein Eintrag.
tracked-rule-silent_source = Eine Quelle ist verstummt
tracked-rule-late_source = Eine Quelle sendet verspätet
tracked-rule-not_understood = Eingaben wurden nicht verstanden
tracked-rule-unauthorised = Nicht autorisierte Aktionen
tracked-rule-repeatedly_denied = Wiederholt abgelehnte Aufrufe
tracked-rule-no_person = Aktionen ohne Person
tracked-rule-new_tool = Ein neues Werkzeug
tracked-rule-new_model = Ein neues Modell
tracked-rule-changed_tool = Die Beschreibung eines Werkzeugs hat sich geändert
tracked-rule-contradiction = Meldungen widersprechen einander
tracked-rule-failing_anchor = Ein Anker schlägt fehl
tracked-rule-other_history = Ein Zeuge hat einen anderen Verlauf gesehen
tracked-rule-damaged_record = Ein Eintrag ist beschädigt
tracked-rule-silent_machine = Ein Rechner meldet sich nicht mehr
tracked-rule-lagging_siem = Ein SIEM ist im Rückstand
tracked-rule-failed_check = Eine Prüfung des Protokolls ist fehlgeschlagen
tracked-rule-team_rule = Eine Regel des Teams hat angeschlagen
tracked-severity-high = Hoch
tracked-severity-medium = Mittel
tracked-severity-low = Niedrig
tracked-status-later = Nach dem Zeitraum geändert
tracked-status-open = Offen, fällig bis { $day }
tracked-status-accepted = Akzeptiert am { $day }
tracked-status-closed = Geschlossen am { $day }
tracked-status-incident = Als Vorfall geführt seit { $day }

audit-heading = Stichproben und Prüfvermerke
no-samples = Zu diesem Zeitraum ist keine Stichprobe aufgezeichnet.
no-reviews = Zu keinem Eintrag gibt es einen Prüfvermerk.
sample-method = Eine Stichprobe besteht aus den Aktionen mit dem kleinsten SHA-256 aus der Wurzel des Prüfpunkts, der Nummer des Eintrags als 8 Byte in Big-Endian und dem Wort des Prüfers in UTF-8. Mit der CSV-Datei lässt sie sich erneut ziehen.
sample = Stichprobe { $number }
sample-size =
    { $count } von { $population } { $population-n ->
        [one] Aktion
       *[other] Aktionen
    }
sample-seed =
    Die Wurzel des Prüfpunkts über { $size } { $size-n ->
        [one] Eintrag
       *[other] Einträge
    }
reviews-heading = Alle Prüfvermerke: { $count }
reviewed-by = Geprüft von { $account } am { $time }:
reviews-elsewhere = Die { $count } Prüfvermerke dazu stehen unter „Stichproben und Prüfvermerke“.

## Changes and governance

changes-heading = Änderungen und Aufsicht
governance-heading = Aufbewahrung, Löschsperren und Zugriff
governance-expired = Einträge, von denen Teile nach Fristablauf entfernt wurden
governance-erased = Einträge, von denen Teile auf Antrag gelöscht wurden
governance-holds = Löschsperren, die am Ende des Zeitraums galten
governance-requests = Anträge auf privilegierten Zugriff
governance-approved = Genehmigte Anträge, jeweils durch eine andere Person
governance-break-glass = Notfallzugriffe ohne Genehmigung
governance-unreviewed = Noch nicht geprüfte Notfallzugriffe
governance-reads = Aufgezeichnete Lesezugriffe
governance-exports = Exporte

## Verifying

checkpoint-heading = Prüfpunkt und Anker
checkpoint-meaning = Dies beruht auf dem Stand des Protokolls an diesem signierten Prüfpunkt. Bewahren Sie ihn dort auf, wo die Organisation ihn nicht ändern kann: Mit ihm lässt sich jede spätere Änderung eines erfassten Eintrags erkennen.
checkpoint-attached = { checkpoint-meaning } Sein genauer Wortlaut ist diesem PDF als checkpoint.txt beigefügt.
checkpoint-size =
    { $size } { $size-n ->
        [one] Eintrag
       *[other] Einträge
    } aus allen Zeiträumen
anchor-witness = Zeuge: { $name }
anchor-timestamps = Zeitstempel: { $name }
anchor-conflict = Er hat einen anderen Verlauf gesehen
anchor-never = Nie
no-anchors = Niemand sonst hat signiert: Weder ein Zeuge noch ein Zeitstempeldienst ist eingerichtet.
anchors-meaning = Diese Tabelle beruht auf Angaben des Servers. Die Signaturen stehen im Bündel; geben Sie dem Prüfprogramm die Schlüssel Ihrer Zeugen mit --policy und die Stammzertifikate eines Zeitstempeldienstes mit --tsa-roots.
verify-heading = So prüfen Sie nach
verify-in-pack = Dieser Bericht kam in einem Nachweispaket, hier pack.zip genannt. Öffnen Sie daraus verifier.html und übergeben Sie ihr die ZIP-Datei.
verify-ask = Diese Datei allein trägt keine Signatur des Protokolls. Fordern Sie das Nachweispaket an, das die Zahlen samt den signierten Einträgen enthält.
verify-ask-whole = { verify-ask } Es erfasst den ganzen Zeitraum, nicht nur diese Auswahl.
verify-own = Prüfen Sie auf einem eigenen Rechner, mit einer Kopie von Whosent oder seiner Offline-Seite, die nicht von der Organisation stammt. Setzen Sie für KEY den Prüfschlüssel ein, nachdem Sie ihn mit einer auf anderem Weg erhaltenen Kopie verglichen haben.
verify-pass = Eine bestandene Prüfung zeigt, dass die Einträge mit diesem Schlüssel signiert wurden, alles sind, was das signierte Protokoll im Zeitraum aufzeichnete, und die Zeilen der CSV-Datei sowie die Zahlen ergeben, die das PDF des Pakets als Grundlage nennt. Dass seine Seiten diese Zahlen zeigen, beruht auf der Signatur der Organisation; daher gibt das Prüfprogramm die wichtigsten Summen aus. Dasselbe gilt für die Vorfälle und für Quellen, die gar nichts sendeten. Eine verifizierte Person ist nur bewiesen, wenn Sie mit --issuers auch die Schlüssel ihres Identitätsanbieters angeben.
pack-names = In einem Paket nennen bundle.jsonl, records.csv und figures.json Personen mit Namen, auch wenn der Bericht es nicht tut. Geben Sie sie nur an jemanden weiter, der diese Namen kennen darf.
verify-incident = Diese Akte kam in einem Paket mit den signierten Einträgen, hier incident.zip genannt. { verify-own }
verify-incident-pass = Eine bestandene Prüfung zeigt, dass diese Einträge im signierten Protokoll stehen, nicht aber, dass es alle zum Vorfall sind. Zeitpunkt der Kenntnis, Bewertung und Notizen sind Angaben ihrer Verfasser.
unshown-heading = Was die Nachweise nicht zeigen
unshown-complete = Dass alles aufgezeichnet wurde oder zutrifft. Das Protokoll enthält nur, was seine Quellen gesendet haben. Ein Agent, der sie umging, hinterließ keinen Eintrag, und eine Quelle kann sich über Person, Zeit oder Ausgang irren.
unshown-rewritten = Dass das Protokoll nie umgeschrieben wurde. Wer den Signaturschlüssel besitzt, könnte es umschreiben und neu signieren, sofern kein Zeuge es sah und kein Prüfpunkt anderswo aufbewahrt wurde.
unshown-declared = Dass eine Erklärung zutrifft oder dass nichts von außerhalb des Zeitraums fehlt, etwa ein späterer Import oder eine andere Erklärung.
cuts = Langer Text aus dem Eintrag eines Agenten ist mit „…“ gekürzt. Ein unsichtbares Zeichen oder eines ohne Schrift ist als [U+XXXX] geschrieben.
translation = Diese Übersetzung wurde nicht juristisch geprüft. Text aus dem Protokoll ist unübersetzt zitiert.

## ISO/IEC 42001

iso-heading = Anlage: ISO/IEC 42001, Maßnahme A.6.2.8
iso-meaning = Nach dieser Maßnahme legt eine Organisation fest, in welchen Phasen des Lebenszyklus eines KI-Systems sie Ereignisprotokolle führt, mindestens während der Verwendung. Die Tabelle zeigt, wo Nachweise stehen. Sie beruht auf einer öffentlichen Zusammenfassung und behauptet keine Konformität mit der Norm.
iso-phases = Wurde festgelegt, wann protokolliert wird?
iso-phases-limit = Eine Festlegung zu Entwicklung, Test oder Außerbetriebnahme.
iso-use = Wurde während der Verwendung protokolliert?
iso-use-limit = Dass keine Verwendung die Quellen umging.
iso-content = Zeigen die Protokolle, was das System tat und wo es fehlging?
iso-content-limit = Dass dies für die Zweckbestimmung genügt.
iso-keeping = Werden die Protokolle aufbewahrt und geschützt?
iso-keeping-limit = Dass die Fristen zu den Pflichten der Organisation passen.
