### The report's words in English. To add a language, copy this file under its code, such as `nl.ftl`.
###
### A count comes twice: `$count` is written for the reader, and `$count-n` chooses the plural.

## Formats

language = English
format-thousands = ,
format-decimal = {"."}
format-percent = %
format-date = { $year }-{ $month }-{ $day }
format-day = { $day } { $month } { $year }
month-1 = January
month-2 = February
month-3 = March
month-4 = April
month-5 = May
month-6 = June
month-7 = July
month-8 = August
month-9 = September
month-10 = October
month-11 = November
month-12 = December
weekday-Mon = Mon
weekday-Tue = Tue
weekday-Wed = Wed
weekday-Thu = Thu
weekday-Fri = Fri
weekday-Sat = Sat
weekday-Sun = Sun
hours =
    { $count } { $count-n ->
        [one] hour
       *[other] hours
    }
days =
    { $count } { $count-n ->
        [one] day
       *[other] days
    }
months =
    { $count } { $count-n ->
        [one] month
       *[other] months
    }

## Every page

report-title = Article 12 record-keeping report
mark-draft = Draft
mark-selection = A selection
foot =
    As of { $time } · checkpoint of { $size } { $size-n ->
        [one] record
       *[other] records
    }, root { $root }…
pdf-page = Page { $page } of { $pages }
pdf-article = Article
pdf-binds = Does it bind this system?
pdf-evidence = What the evidence shows
pdf-to-close = To close it:
pdf-records = See in the log:
pdf-no-glyphs = No installed font has { $count } of the characters in this document.
pdf-no-glyphs-meaning = Each is written as its code point. The CSV and the bundle have them as they are.
list-cut = The first { $shown } of { $count } are listed. The CSV has every record.
erased = Erased
no-account = the command line, or an erased account
article = Article { $number }
articles =
    { $count-n ->
        [one] Article
       *[other] Articles
    } { $numbers }

## Labels

exported = Exported
exported-by = { $time }, by { $account }
exported-by-command = { $time }, at the server's command line
label-system = System
label-period = Period
label-entity = Legal entity
label-provider = Provider
label-version = Version
label-purpose = Intended purpose
label-role = Role
label-class = Risk class
label-placed = On the market or in service since
label-changed = Significant change in design
label-circumstances = Circumstances
label-hours = Expected hours
label-overseer = Overseen by
label-recipient = For
label-issued = Issued
label-opened = Opened
label-closed = Closed
label-aware = Aware since
label-assessed = Assessed as
label-holds = Legal holds
label-drawn = Drawn
label-size = Size
label-seed = Seed
label-word = The auditor's word
label-reviewed = Records with a review
label-unreviewed = Records with none
label-uncertain = With none, or outside this period
label-root = Root hash
label-key = Verifier key

## Columns

column-account = Account
column-actions = Actions
column-anchor = Who else has signed
column-article = Article
column-attribution = Tie to a person
column-authorisation = Authorisation
column-binds = Does it bind this system?
column-by = By
column-count = Count
column-days = Whole days
column-duty = Duty
column-exception = Exception
column-file = File
column-finding = Finding
column-first = First seen
column-from = From
column-hole = What the records cannot tell
column-in-period = In this period
column-known-as = Known as
column-last = Last seen
column-last-signed = Last signed
column-late = Late
column-limit = Limit
column-limits = Limits for reporting
column-meaning = What it means
column-model = Model, the newest first
column-not-shown = What that does not show
column-number = No.
column-occurred = Occurred
column-opened = Opened
column-person = Person
column-person-agents = Person and agents
column-pseudonym = Pseudonym
column-question = Question
column-reason = Reason
column-record = Record
column-records = Records
column-requirement = What it requires
column-response = Management's response
column-review = Review
column-section = Where to look
column-share = Share
column-signer = Name and post
column-silent = Silent days
column-source = Source
column-severity = Severity
column-state = State
column-time = Time
column-to = To
column-tool = Tool, the newest first
column-unsuccessful = Unsuccessful
column-verifier = Who verified matches
column-what = What

## The first page

draft = This is a draft.
draft-meaning = It has not been signed off and issued.
remade = This differs from the report that was prepared.
remade-meaning = It was made again from the same checkpoint, after records were erased, expired or restricted, or identities were linked. The sign-offs are for the original.
selection = This report is a selection, not the whole period.
selection-meaning = Every figure counts only the records that match: { $filters }.
losses = Records were lost, and this report covers one log alone.
running = The period had not ended when this report was made.
running-meaning = More records may follow.
from-start = From the start of the log
from-time = From { $time }
to-issue = up to the time of this report
to-time = up to, but not including, { $time }
period-zone = Times are in { $zone }. A record belongs to the period by the time at which it occurred.
system-versions =
    { $system }, { $count-n ->
        [one] version
       *[other] versions
    } { $versions }
not-declared = Not declared
recipient = { $authority }, case { $case }, on a request under Article { $article }
attention-heading = What needs attention
no-findings = Nothing among what this report looks for.
more-findings =
    { $count-n ->
        [one] One lesser finding follows
       *[other] { $count } lesser findings follow
    } below.
logged-heading = What was logged
empty-period = The log holds no records for this period.
empty-selection = No record in this period matches.
empty-meaning = This does not show that the system was idle: the log holds only what its sources sent.
tile-records = of every kind
tile-actions-all = calls and agent messages
tile-actions-imported = { $count } of them imported
tile-silent =
    of { $all } { $all-n ->
        [one] day
       *[other] days
    }
tile-arguments = Calls with their inputs
tile-results = { $share } with their results
disclaimer = This report describes a log. It is not a conformity assessment or legal advice, and no log can show by itself that a system meets the Regulation.

## Findings

finding-conflict = A witness has seen another history of this log, and refuses this one.
finding-lost = Records that bear on this period were lost.
finding-damaged =
    The store has { $count } damaged { $count-n ->
        [one] record
       *[other] records
    }: it no longer holds what was signed.
finding-incident_late =
    A limit for reporting was missed for { $count-n ->
        [one] one incident (file { $files })
       *[other] { $count } incidents (files { $files })
    }.
finding-incident_serious =
    { $count-n ->
        [one] A serious incident is still open (file { $files })
       *[other] { $count } serious incidents are still open (files { $files })
    }.
finding-incident_open =
    { $count-n ->
        [one] One incident that is not assessed as serious is still open (file { $files })
       *[other] { $count } incidents that are not assessed as serious are still open (files { $files })
    }.
finding-match =
    { $count } biometric { $count-n ->
        [one] match
       *[other] matches
    } lacked confirmation by two people.
finding-silence =
    No source sent anything for { $days } of { $all } days. { $count-n ->
        [one] The silence lasted
       *[other] The longest of { $count } silences lasted
    } from { $from } to { $to }.
finding-unauthorised =
    { $count } { $count-n ->
        [one] action
       *[other] actions
    } lay outside what the person had authorised.
finding-denied =
    { $count } { $count-n ->
        [one] attempt was
       *[other] attempts were
    } denied: { $tools }.
finding-source =
    { $count-n ->
        [one] One source was
       *[other] { $count } sources were
    } silent while another was sending: { $sources }.
source-silent =
    { $source } ({ $days } { $days-n ->
        [one] day
       *[other] days
    })
finding-contents = The log is known to hold the inputs of { $arguments } of the tool calls, and the results of { $results }.
finding-break_glass =
    { $count } { $count-n ->
        [one] use
       *[other] uses
    } of break-glass access still lacked a review.
finding-late =
    { $count } { $count-n ->
        [one] record
       *[other] records
    } reached the log more than a day after the event.
finding-paused =
    Nothing was sent for { $count } { $count-n ->
        [one] day
       *[other] days
    } that a declared pause explains.
finding-contradicted =
    For { $count } { $count-n ->
        [one] action
       *[other] actions
    }, the sources' reports differ.
finding-sealed =
    { $count } { $count-n ->
        [one] message
       *[other] messages
    } between agents came only as ciphertext.
finding-gaps =
    The evidence has gaps for { $count-n ->
        [one] Article
       *[other] Articles
    } { $articles }.
finding-unreadable =
    { $count } { $count-n ->
        [one] record
       *[other] records
    } had expired or been erased, and so could not be assessed.
finding-undeclared = The organisation's role and the system's risk class have not been declared.
finding-unwitnessed = No outside witness has cosigned the log, so whoever runs the server could rewrite it unseen.
finding-gone = The records that remain no longer show this finding.

## Handing it in

further-heading = Further findings
scope-heading = Scope
conclusion-heading = The auditor's conclusion
responses-heading = Findings and management's response
not-written = This has not been written yet.
written-by = Written by { $account } on { $time }, in record { $record }.
sign-offs-heading = Sign-off
no-sign-offs = Nobody has signed it off.
sign-offs-meaning = A sign-off is a record that a signed-in account made, under the name that its holder typed. It is not a qualified electronic signature. Each names the texts above, and this digest of the report that record { $record } prepared:

## The declaration

system-heading = The system, as declared
declared-on = The organisation declared this on { $time }, in record { $record }. Nothing checks that it is true.
role-provider = Provider
role-deployer = Deployer
role-both = Provider and deployer
class-high = High-risk
class-other = Not high-risk
class-with-annex = { $class }: { $annex }
not-placed = Not yet
hours-always = At all times
annex-I = Annex I, with no section given, which is read as Section A
annex-IA = Annex I Section A, a product such as a medical device, a toy or a lift
annex-IB = Annex I Section B, a product such as a vehicle, an aircraft or machinery
annex-III1a = Annex III point 1(a), remote biometric identification
annex-III1b = Annex III point 1(b), biometric categorisation
annex-III1c = Annex III point 1(c), emotion recognition
annex-III2 = Annex III point 2, critical infrastructure
annex-III3 = Annex III point 3, education and vocational training
annex-III4 = Annex III point 4, employment and the management of workers
annex-III5a = Annex III point 5(a), eligibility for public benefits and services
annex-III5b = Annex III point 5(b), creditworthiness
annex-III5c = Annex III point 5(c), life and health insurance
annex-III5d = Annex III point 5(d), emergency calls and triage
annex-III6 = Annex III point 6, law enforcement
annex-III7 = Annex III point 7, migration, asylum and border control
annex-III8 = Annex III point 8, justice and democratic processes
circumstance-public_authority = It is meant for use by a public authority
circumstance-financial_institution = The organisation is a financial institution, under DORA
circumstance-workplace = It is used at the workplace, on workers
circumstance-equivalent_reporting = Its provider has equivalent duties to report incidents, as Article 73(9) or (10) means it
circumstance-nis2 = The organisation is an essential or important entity under NIS2

## Whether a provision binds

binds-unknown = Not known
binds-no = Not applicable
binds-waived = Waived, as declared
binds-other_party = Binds the other party
binds-after_change = Only after a significant change
binds-since = Binds since { $day }
binds-from = Binds from { $day }
because-undeclared = The system's risk class has not been declared.
because-not_high_risk = It binds only high-risk systems, and this one is declared not to be.
because-section_b = Under Article 2(2), it does not apply to the products of Annex I Section B.
because-not_biometric = It covers only remote biometric identification, Annex III point 1(a).
because-waived = Union or national law may set it aside for law enforcement, migration, border control and asylum.
because-other_party = It is not a duty of the declared role. It applies from { $day }.
because-after_change = The system was on the market before { $day }. Under Article 111(2), only a significant change in its design from then on brings it in.
because-high_risk = The system is declared high-risk.
because-significant_change = It is an older system, and a significant change in its design is declared for that day (Article 111(2)).
because-public_authority = It is an older system that is meant for public authorities, and so must comply by that day (Article 111(2)).

## The provisions

provisions-heading = The provisions
provisions-law = Article 12 of Regulation (EU) 2024/1689 binds only high-risk systems, and being an agent does not make a system high-risk. It prescribes no signatures or format. It does not require naming the person behind an action: only for remote biometric identification does it ask who verified a result.
law-as-of = The law is paraphrased as of { $day }, with the dates of Regulation (EU) 2026/1744. This is not legal advice.
provisions-key = The duties of the declared role come first. The evidence is assessed whether or not a provision binds. "Present" means that the log holds such events, not that they are appropriate to the intended purpose.
number-recording = 12(1)
number-risks = 12(2)(a)
number-post_market = 12(2)(b)
number-deployer_monitoring = 12(2)(c)
number-period_of_use = 12(3)(a)
number-reference_database = 12(3)(b)
number-matched_input = 12(3)(c)
number-verifiers = 12(3)(d)
number-two_verifiers = 14(5)
number-provider_keeps = 19
number-deployer_keeps = 26(6)
number-monitoring = 26(5)
number-oversight = 26(2)
number-informing_workers = 26(7)
number-biometric = 12(3), 14(5)
requires-recording = The system can record events automatically over its lifetime
requires-risks = Traceability appropriate to the intended purpose: events that help to spot a risk under 79(1), or a substantial modification
requires-post_market = Traceability appropriate to the intended purpose: events that help post-market monitoring under Article 72
requires-deployer_monitoring = Traceability appropriate to the intended purpose: events for the deployer's monitoring under 26(5)
requires-period_of_use = The start and end of each use
requires-reference_database = The reference database that input was checked against
requires-matched_input = The input data that led to a match
requires-verifiers = Who verified the results
requires-two_verifiers = No action on an identification until two people have separately confirmed it
requires-provider_keeps = The provider keeps the logs for a period appropriate to the intended purpose, of at least six months, unless other law says otherwise
requires-deployer_keeps = The deployer keeps the logs for a period appropriate to the intended purpose, of at least six months, unless other law says otherwise
requires-monitoring = The deployer monitors the system's operation, and reports risks and serious incidents
requires-oversight = The deployer assigns human oversight to competent, trained and authorised people
requires-informing_workers = An employer informs workers and their representatives before the system is used
requires-biometric = Further records, and two verifiers, for remote biometric identification
evidence-present = Present
evidence-gap = Gap
evidence-declared = Declared only
evidence-elsewhere = Outside the log
evidence-not_applicable = Not applicable
no-matches = No biometric match is on record

## What the evidence shows

shows-recording =
    { $count } of { $all } { $all-n ->
        [one] record
       *[other] records
    } from sources arrived within an hour of the event. The first was written on { $first }, and the last on { $last }.
shows-late =
    { $count } { $count-n ->
        [one] record
       *[other] records
    } arrived more than an hour late, and { $very } more than a day. The longest delay was { $delay }, for record { $record }.
shows-imported =
    { $count } { $count-n ->
        [one] action was
       *[other] actions were
    } imported afterwards, which is no evidence of automatic recording.
shows-failed =
    { $count } of { $all } { $all-n ->
        [one] action failed or was
       *[other] actions failed or { $count-n ->
            [one] was
           *[other] were
        }
    } denied.
shows-unjudged = None could be judged against a person's authorisation.
shows-judged = Of the { $all } judged against a person's authorisation, { $count } lay outside it.
shows-changes =
    The model changed { $models } { $models-n ->
        [one] time
       *[other] times
    }, and the policy or declaration { $policies } { $policies-n ->
        [one] time
       *[other] times
    }. The log cannot say whether a modification is substantial.
shows-arguments =
    The inputs of { $kept } of { $all } { $all-n ->
        [one] call
       *[other] calls
    } ({ $share }) are there.
shows-results =
    The results of { $kept } of the { $all } { $all-n ->
        [one] call
       *[other] calls
    } that ran ({ $share }) are there.
shows-never = For { $count }, they were never kept.
shows-gone = For { $count }, they have expired or been erased.
shows-unknown = For { $count }, an older record does not say whether its encrypted detail has them.
shows-reason = The reason on record: { $reason }
shows-volumes =
    { $failed } of the actions were unsuccessful. The records name { $models } { $models-n ->
        [one] model
       *[other] models
    } and { $tools } { $tools-n ->
        [one] tool
       *[other] tools
    }, and hold { $messages } { $messages-n ->
        [one] message
       *[other] messages
    } between agents.
shows-oversight =
    People made { $approvals } { $approvals-n ->
        [one] approval
       *[other] approvals
    }, { $overrides } { $overrides-n ->
        [one] override
       *[other] overrides
    }, { $stops } { $stops-n ->
        [one] stop
       *[other] stops
    } and { $verifications } { $verifications-n ->
        [one] verification
       *[other] verifications
    }. { $directed } { $directed-n ->
        [one] action
       *[other] actions
    } lay within a person's authorisation.
shows-overseer = The declaration says who oversees the system. No log can show their competence.
shows-monitoring =
    The log holds { $reviews } { $reviews-n ->
        [one] review
       *[other] reviews
    } of records, and { $incidents } incident { $incidents-n ->
        [one] file
       *[other] files
    }. It cannot show that a notice arrived.
shows-workers = The log does not show who was informed. Whosent's data inventory lists what is kept about staff, for such a notice.
shows-policy = The policy keeps what happened for { $facts }, the person for { $person }, the masked text for { $summary }, and the encrypted detail for { $detail }.
shows-default-policy = No policy was set, so Whosent's default applies, which keeps what happened for two years.
shows-oldest = A record written on { $time } can still be read.
shows-young = No readable record of this period is six months old, so the log does not yet show it being kept that long.
shows-removed =
    In this period, expiry took parts of { $expired } { $expired-n ->
        [one] record
       *[other] records
    }, and erasure parts of { $erased }.
shows-financial = A financial institution keeps the logs with its records under financial services law, which may ask for longer.
shows-uses =
    { $count } { $count-n ->
        [one] use
       *[other] uses
    } began, by the source's clock.
shows-databases = These databases are named, so many times: { $names }.
shows-inputs =
    For { $count } of { $all } { $all-n ->
        [one] match
       *[other] matches
    }, the record says where the input is. A reference is not the data: the organisation must be able to produce it.
shows-verifiers =
    The log names { $count } { $count-n ->
        [one] person
       *[other] people
    } for { $verifications } { $verifications-n ->
        [one] verification
       *[other] verifications
    }, as the source gives them.
shows-confirmed =
    Of { $all } { $all-n ->
        [one] match
       *[other] matches
    }, two different people confirmed { $twice } before any action, and a verifier rejected { $rejected }. The log does not show their competence or independence.
shows-uncheckable =
    { $count } { $count-n ->
        [one] match
       *[other] matches
    } can no longer be checked, since a verifier is erased or expired.
lacks-live = No source sent anything as it happened.
lacks-days = No source sent anything for { $days } of { $all } days.
lacks-sources =
    { $count-n ->
        [one] One source was
       *[other] { $count } sources were
    } silent while another was sending.
lacks-damaged =
    { $count } { $count-n ->
        [one] record is
       *[other] records are
    } altered or missing in the store.
lacks-actions = No action is on record for this period.
lacks-outcome =
    { $count } tool { $count-n ->
        [one] call has
       *[other] calls have
    } no outcome on record.
lacks-model = No record names a model, so a change of model would not show.
lacks-sealed =
    Nobody can read { $count } { $count-n ->
        [one] message
       *[other] messages
    } between agents.
lacks-contents = The inputs or results of tool calls are missing.
lacks-oversight = Nothing on record shows a person overseeing the system.
lacks-monitoring = Nothing on record shows that anyone looked into the system's records.
lacks-notices =
    { $count } { $count-n ->
        [one] limit for reporting an incident was
       *[other] limits for reporting an incident were
    } missed.
lacks-term = The policy of record { $record }, in force in or since this period, keeps part of the log for less than six months.
lacks-detail = The policy of record { $record }, in force in or since this period, does not keep inputs and results for six months.
lacks-default-detail = The default does not keep inputs and results for six months.
lacks-uses = No use and no match is on record.
lacks-databases = No use names its database.
lacks-use_not_ended =
    { $count } { $count-n ->
        [one] use has
       *[other] uses have
    } no end in the period.
lacks-match_outside_use =
    { $count } { $count-n ->
        [one] match is
       *[other] matches are
    } in no recorded use.
lacks-match_without_database =
    { $count } { $count-n ->
        [one] match is
       *[other] matches are
    } in a use that names no database.
lacks-match_without_input =
    { $count } { $count-n ->
        [one] match names
       *[other] matches name
    } no input.
lacks-match_without_verifier =
    { $count } { $count-n ->
        [one] match has
       *[other] matches have
    } no verifier on record.
lacks-match_not_confirmed_twice =
    { $count } { $count-n ->
        [one] match was
       *[other] matches were
    } confirmed by a single person, or acted on before two had confirmed it.
remedy-connect = Connect the system's agents through the gateway, hooks, traces or events.
remedy-silence = Find out why nothing was sent. If that was planned, declare the pause or the system's expected hours.
remedy-late = Have each source send its events as they happen.
remedy-damaged = Run whosent check, and find out who changed the store.
remedy-actions = Record the agents' calls, or declare a pause if the system was not in use.
remedy-contents = Have the sources send arguments and results, and the policy keep them.
remedy-outcome = Send each call's outcome, or its result.
remedy-model = Send the model's name and version with each event.
remedy-sealed = Send a readable copy of each message beside its ciphertext.
remedy-oversight = Send approval, override and stop events, or have people authorise their agents at the gateway.
remedy-monitoring = Draw a sample, and put a review of its records on record.
remedy-notices = Send the report, and record in the incident file when it was sent.
remedy-term = Lengthen it, or rely on the other law that its recorded reason names.
remedy-uses = Send the events of each use, or declare a pause if the system was not in use.
remedy-bounds = Send use_start and use_end in each use's session.
remedy-database = Send reference_database in each use, with its name and version as the resource.
remedy-input = Keep the input, and give its place as the match's resource.
remedy-verifier = Send a verification with its person, caused by the match.
remedy-second = Have a second person confirm each match separately, before anything is done on it.

## Coverage

coverage-heading = Coverage
calendar = What reached the log on each day, in { $zone }
calendar-cut = What reached the log on each day of the last { $months } months, in { $zone }
day-recorded = Records came
day-partly = A source was silent
day-silent = Silence
day-paused = Declared pause
day-quiet = A short break
silence-always = A silence is 72 hours or more in which nothing was sent, by the time of recording.
silence-in-hours = A silence is three days' worth of the expected hours ({ $hours }) in which nothing was sent, by the time of recording.
silence-watched = It is measured from { $from }. The system was idle then, or went unrecorded; the log cannot tell which. A late record arrived more than an hour after its event.
sources-personal =
    { $count-n ->
        [one] One source is a person's own key
       *[other] { $count } sources are people's own keys
    }, shown under a pseudonym. Such a key is silent whenever its person is away, which is no finding.
sources-unknown =
    For { $count } expired or erased { $count-n ->
        [one] record
       *[other] records
    } the source is no longer known, so a source may look more silent than it was.
all-sources = All sources
silences-heading = Silences, the longest first
pauses-heading = Declared pauses
pause-beforehand = Declared beforehand, on { $day }.
pause-afterwards = Declared after it had begun, on { $day }.

## Incidents

incidents-heading = Incidents
no-incidents = No incident file bears on this period.
incidents-later = Incidents that became known after the period are not listed, even if they are still open.
incident-title = Incident file { $number }
incident-untitled = The file was opened outside this period, so its title is not shown.
incident-open = Still open
incident-closed = Closed on { $day }
no-awareness = The time of awareness is not recorded, so no limit can be given. One may be running.
no-limits = None applies, as it is assessed and declared.
limits-meaning = These are outer limits, and the duty is to report without delay. A question that is still open lets its clock run. This is not legal advice.
severity-not_serious = Not a serious incident
severity-serious = Serious harm to health, property or the environment, or a breach of fundamental rights
severity-death = A person's death
severity-widespread = A widespread infringement, or serious and irreversible disruption of critical infrastructure
due = The limit is { $time }.
duty-state = { $duty }: { $state }
duty-serious_incident = AI Act Article 73
duty-data_breach = GDPR Article 33
duty-dora_initial = DORA, initial notification
duty-dora_intermediate = DORA, intermediate report
duty-dora_final = DORA, final report
duty-nis2_warning = NIS2, early warning
duty-nis2_notification = NIS2, incident notification
duty-nis2_final = NIS2, final report
limit-none = Does not apply
limit-fifteen_days = 15 days, under 73(2)
limit-ten_days = 10 days, under 73(4)
limit-two_days = 2 days, under 73(3)
limit-hours_of_awareness72 = 72 hours from awareness
limit-hours_of_awareness24 = 24 hours from awareness
limit-hours_of_classification4 = 4 hours from its classification as major
limit-unclassified = 24 hours from awareness, if it is classified as major by then
limit-hours_of_notice72 = 72 hours from the initial notification
limit-month_of_notice = One month from the report before it
exempt-not_serious = It is not assessed as a serious incident.
exempt-not_high_risk = The system is declared not to be high-risk.
exempt-section_b = Under Article 2(2), it does not apply to the products of Annex I Section B.
exempt-older_system = The system was on the market before the high-risk rules apply, and Article 111(2) does not bring it in at that time. Have counsel confirm this.
exempt-too_early = Article 73 did not apply yet at the time of awareness.
exempt-other_regime = With equivalent duties under other Union law, only an infringement of fundamental rights is reported here (73(9) and (10)).
exempt-no_breach = It is not assessed as a breach of personal data.
exempt-not_major = It is classified as not major.
exempt-not_significant = It is assessed as not significant.
meaning-undeclared = It applies only if the system is high-risk, which has not been declared.
meaning-deployer = Tell the provider at once, then the importer or distributor and the authority. The limit is yours if the provider cannot be reached (26(5)).
meaning-provider = Report at once to the market surveillance authority where it occurred, or to the AI Office if that supervises you. An incomplete first report is allowed.
meaning-supervisor = For a financial institution, that authority is as a rule its financial supervisor (74(6)).
meaning-unsettled = Ask counsel whether it binds yet: Article 73 applies from { $applies }, but the high-risk rules that it rests on from { $rests }.
meaning-data_breach = The controller notifies the supervisory authority without undue delay, unless the breach is unlikely to put people at risk. A processor tells the controller.
meaning-dora_initial = Notify the competent authority of a major ICT-related incident (Delegated Regulation (EU) 2025/301, Article 5). The relief for weekends that some entities have is not counted here.
meaning-dora_intermediate = It is due even if nothing has changed.
meaning-dora_final = The month runs from the latest intermediate report.
meaning-nis2_warning = Warn the CSIRT or the competent authority of a significant incident (Directive (EU) 2022/2555, Article 23(4)). National law gives the detail.
meaning-nis2_notification = It adds a first assessment. A trust service provider has only 24 hours.
meaning-nis2_final = If the incident is still going on then, a progress report is due instead.
state-late = Reported late, { $time }
state-sent = Reported { $time }
state-missed = Passed, with no report on record
state-hours = { $count } hours left
state-minutes =
    { $count } { $count-n ->
        [one] minute
       *[other] minutes
    } left
state-unclassified = Not classified yet. If it is major, at most 4 hours run from that decision
state-waiting = Not begun
hold-in-force = Hold { $record }, in force
hold-released = Hold { $record }, released
hold-none = None. What is pinned can expire or be erased.
hold-lacking = Not held, and can expire or be erased: { $what }.
note = Note
nothing-pinned = Nothing is pinned yet.
timeline-heading = Timeline
timeline-cut = { $shown } of { $count } records are listed. The bundle has them all.
history-heading = History of this file

## The records

records-heading = The records
actions-span = The first action occurred at { $first } and the last at { $last }.
imported =
    Imported history: { $count } of { $all } { $all-n ->
        [one] action
       *[other] actions
    } ({ $share }).
imported-meaning = It was read from transcripts between { $first } and { $last }, and not recorded as it happened. Nothing shows that a transcript was unchanged before its import.
after-the-end =
    { $count } { $count-n ->
        [one] record
       *[other] records
    } of this period reached the log after it had ended. Nothing proves that those are all.
records-by-kind = The records are of these kinds: { $kinds }.
chart =
    Actions { $days-n ->
        [one] on each day
       *[other] in each { $days } days
    }, in { $zone }
grade-verified = Verified
grade-asserted = Asserted
grade-imported = Imported
grade-none = No person
grade-unreadable = Unreadable
grade-authorised = Authorised
grade-unauthorised = Unauthorised
grade-unknown = Unknown
grade-verified-meaning = A token chain leads to the person's sign-in at a trusted issuer.
grade-asserted-meaning = A source, its key or a local account names the person. Nothing proves it.
grade-imported-meaning = The person was named afterwards, when a transcript was imported.
grade-none-meaning = A service account acted, or nobody was named.
grade-unreadable-meaning = The record's facts are gone, so its grade could not be read.
grade-authorised-meaning = The action lay within what the person had authorised.
grade-unauthorised-meaning = The action lay outside what the person had authorised.
grade-unknown-meaning = No authorisation is on record to judge the action by.
person-removed =
    For { $count } { $count-n ->
        [one] action
       *[other] actions
    } the person is erased or expired. The grade stays, and can no longer be checked.
person-gone = Erased, expired or withheld
not-directed = did not authorise this
breach-time = The authorisation was not in force at that time
breach-tool = The authorisation does not name that tool
breach-resource = The authorisation does not cover that resource
breach-scope = That tool was not passed on to this agent
breach-arguments = The authorisation does not allow those arguments
kind-tool_call = Tool call
kind-tool_result = Tool result
kind-spawn_agent = Start of an agent
kind-send_message = Message
kind-followup_task = Further task
kind-prompt = Prompt
kind-reply = Reply
kind-approval = Approval
kind-override = Override
kind-stop = Stop
kind-match = Match
kind-policy = Policy
kind-declaration = Declaration
kind-grant = Privileged access
remark-denied = denied
remark-error = error
remark-timeout = timeout
remark-cancelled = cancelled
remark-1_of_2_confirmed = 1 of 2 confirmed
remark-1_of_2_confirmed_before_the_action = 1 of 2 confirmed before the action
remark-0_of_2_confirmed_before_the_action = 0 of 2 confirmed before the action

## Exceptions

exceptions-heading = Exceptions
listing = { $title }: { $count }
not-judged = not judged
none-found = none found
unjudged =
    With no authorisation on record, an action cannot be judged authorised or not. That is so for { $count } of { $all } { $all-n ->
        [one] action
       *[other] actions
    }.
topic-damaged = Damaged records
topic-damaged-meaning = A part was altered, or has gone with nothing on record to say why.
topic-match_not_confirmed_twice = Matches not confirmed twice
topic-match_not_confirmed_twice-meaning = One person confirmed it, or it was acted on too early.
topic-unauthorised = Unauthorised actions
topic-unauthorised-meaning = The person in whose name they were taken had not authorised them.
topic-denied = Denied attempts
topic-denied-meaning = An agent tried something, and a guard or a person refused it.
topic-contradicted = Contradicted reports
topic-contradicted-meaning = Two reports of one call differ.
topic-sealed = Unreadable messages
topic-sealed-meaning = One agent addressed another, and only ciphertext was sent.
topic-unsuccessful = Unsuccessful actions
topic-unsuccessful-meaning = The action failed, timed out, or was cancelled or denied.
topic-unattributed = Actions with no person
topic-unattributed-meaning = A service account acted, or nobody was named. Article 12 does not ask for a name.
topic-model_change = An agent's first use of another model
topic-policy_change = Changes of policy and declaration
topic-intervention = Overrides and stops
topic-break_glass = Break-glass access
gap-sealed_delegation = What one agent told another is ciphertext, with no readable copy.
gap-opaque_compaction = The history was replaced by a summary that cannot be read.
gap-provider_state = Earlier context is not here: the request named it only by an id.
gap-events_dropped = Events are missing, because a hook's spool was full.
gap-text_not_recorded = What an agent was told, or what it said, was not recorded.
gap-hosted_search = The model's provider searched for it, and the passages that it read are not here.
gap-result_not_recorded = What a call returned is not on record in a readable form.
gap-damaged_line = A line of a transcript is damaged, and some of it is lost.
gap-sealed_reasoning = The model's reasoning is sealed; at most a summary can be read.
gap-other = Something is missing that this release cannot name.

## Persons

persons-heading = Persons and their agents
no-persons = No action here names a person.
persons =
    Agents acted in the name of { $count } { $count-n ->
        [one] person
       *[other] persons
    }. This report shows them only in sum, or under a pseudonym that stays the same in every report of this system. A pseudonym is still personal data.
band = { $least } to { $most } actions
band-last = { $least } actions or more
band-persons =
    { $count-n ->
        [one] person
       *[other] persons
    }
chains-heading = The most used chains of delegation
chain-use =
    { $count } { $count-n ->
        [one] action
       *[other] actions
    }, the first in record { $record }
names-heading = Annex: persons by name
names-meaning = This annex was asked for, and that is on record. It is in alphabetical order. A count says how many actions agents took in a person's name, whether authorised or not. It is no measure of anyone's work. Someone known under two identities appears twice, unless those were linked as aliases.

## The auditors' work

tracked-heading = Findings that the server opened
tracked-note = The server watches new records and opens these findings itself. Listed are those that began by the end of the period and were not settled before it. Their state is the server's word, as of the making of this report. The record in the first column opened the finding, and each step since is a record too.
tracked-rule-silent_source = A source has gone silent
tracked-rule-late_source = A source sends late
tracked-rule-not_understood = Input was not understood
tracked-rule-unauthorised = Unauthorised actions
tracked-rule-repeatedly_denied = Repeatedly denied calls
tracked-rule-no_person = Actions with no person
tracked-rule-new_tool = A new tool
tracked-rule-new_model = A new model
tracked-rule-changed_tool = A tool's description changed
tracked-rule-contradiction = Reports contradict each other
tracked-rule-failing_anchor = An anchor is failing
tracked-rule-other_history = A witness has seen another history
tracked-rule-damaged_record = A record is damaged
tracked-rule-silent_machine = A machine has gone silent
tracked-rule-lagging_siem = A SIEM is behind
tracked-rule-failed_check = A check of the log failed
tracked-rule-team_rule = A rule of the team matched
tracked-severity-high = High
tracked-severity-medium = Medium
tracked-severity-low = Low
tracked-status-later = It changed after the period
tracked-status-open = Open, due by { $day }
tracked-status-accepted = Accepted on { $day }
tracked-status-closed = Closed on { $day }
tracked-status-incident = Made an incident on { $day }

audit-heading = Samples and reviews
no-samples = No sample of this period is on record.
no-reviews = No record has been reviewed.
sample-method = A sample is the actions with the smallest SHA-256 of the checkpoint's root, the record's number as 8 big-endian bytes, and the auditor's word in UTF-8. Anyone with the CSV can draw it again.
sample = Sample { $number }
sample-size =
    { $count } of { $population } { $population-n ->
        [one] action
       *[other] actions
    }
sample-seed =
    The root of the checkpoint of { $size } { $size-n ->
        [one] record
       *[other] records
    }
reviews-heading = Every review: { $count }
reviewed-by = Reviewed by { $account } on { $time }:
reviews-elsewhere = Its { $count } reviews are under "Samples and reviews".

## Changes and governance

changes-heading = Changes and oversight
governance-heading = Retention, holds and access
governance-expired = Records that lost parts when their time ran out
governance-erased = Records that lost parts to an erasure
governance-holds = Legal holds in force at the end of the period
governance-requests = Requests for privileged access
governance-approved = Requests approved, each by someone else
governance-break-glass = Break-glass access, taken with no approver
governance-unreviewed = Break-glass access not yet reviewed
governance-reads = Reads that are on record
governance-exports = Exports

## Verifying

checkpoint-heading = Checkpoint and anchors
checkpoint-meaning = This was made from the log as it stood at this signed checkpoint. Keep it where the organisation cannot change it: it lets you detect a later rewrite of any record that it covers.
checkpoint-attached = { checkpoint-meaning } Its exact text is attached to this PDF as checkpoint.txt.
checkpoint-size =
    { $size } { $size-n ->
        [one] record
       *[other] records
    }, of all periods
anchor-witness = Witness: { $name }
anchor-timestamps = Timestamps: { $name }
anchor-conflict = It has seen another history
anchor-never = Never
no-anchors = Nobody else has signed it: no witness and no timestamp service is set up.
anchors-meaning = This table is the server's word. The signatures are in the bundle; give the verifier your witnesses' keys with --policy, and a timestamp authority's roots with --tsa-roots.
verify-heading = How to verify
verify-in-pack = This report came in an evidence pack, here called pack.zip. Open verifier.html from it, and give that the ZIP file.
verify-ask = This file alone bears no signature of the log. Ask for the evidence pack, which holds the figures with the signed records behind them.
verify-ask-whole = { verify-ask } It covers the whole period, not only this selection.
verify-own = Check it on a machine of your own, with a copy of Whosent or of its offline page that the organisation did not supply. For KEY, give the verifier key, once you have compared it with a copy that reached you by another route.
verify-pass = A pass shows that the records were signed with that key, are all that the signed log recorded in the period, and give the rows of the CSV and the figures that the pack's PDF names as its source. That its pages show those figures rests on the organisation's signature, so the verifier prints the main totals. The same holds for the incidents, and for sources that sent nothing at all. It proves a verified person only if you also give it their identity provider's keys, with --issuers.
pack-names = In a pack, bundle.jsonl, records.csv and figures.json name people, whether or not the report does. Hand them only to someone who may know those names.
verify-incident = This file came in a pack with the signed records, here called incident.zip. { verify-own }
verify-incident-pass = A pass shows that these records are in the signed log, and not that they are all that bear on the incident. The time of awareness, the assessment and the notes are their authors' word.
unshown-heading = What the evidence does not show
unshown-complete = That everything was recorded, or is true. The log holds only what its sources sent. An agent that bypassed them left no record, and a source can be wrong about a person, a time or an outcome.
unshown-rewritten = That the log was never rewritten. Whoever holds the signing key could rewrite it and sign it afresh, unless a witness saw it or a checkpoint was kept elsewhere.
unshown-declared = That a declaration is right, or that nothing from outside the period was left out, such as a later import or another declaration.
cuts = Long text from an agent's record is cut with "…". A character that is invisible, or in no font, is written as [U+XXXX].
translation = This translation was not reviewed by a lawyer. Text from the log is quoted as it was written.

## ISO/IEC 42001

iso-heading = Annex: ISO/IEC 42001, control A.6.2.8
iso-meaning = This control asks an organisation to decide in which phases of an AI system's life cycle it keeps event logs, at least while the system is in use. The table shows where to find evidence. It rests on a public summary of the control, and claims no conformity with the standard.
iso-phases = Was it decided when to log?
iso-phases-limit = A decision on design, testing or retirement.
iso-use = Were events logged during use?
iso-use-limit = That no use bypassed the sources.
iso-content = Do the logs show what the system did, and where it went wrong?
iso-content-limit = That this is enough for the intended purpose.
iso-keeping = Are the logs kept and protected?
iso-keeping-limit = That the periods suit the organisation's duties.
