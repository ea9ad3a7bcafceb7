//! Which page each path has, and in which chunk of the WASM its code is.

use crate::{chunks::chunked_routes, pages::*};

chunked_routes! {
    signing_in {
        "sign-in" => SignInPage,
        "setup/:code" => SetupPage,
        "invitation/:code" => InvitationPage,
        "auth/:issuer" => ToProviderPage,
        "auth/:issuer/callback" => FromProviderPage,
        "oauth/authorize" => ConsentPage,
    }
    portfolio {
        "" => SystemsPage,
        "inbox" => InboxPage,
    }
    search {
        "search" => SearchPage,
        "systems/:system/touched" => TouchedPage,
    }
    findings {
        "findings" => AllFindingsPage,
        "systems/:system/findings" => FindingsPage,
        "systems/:system/findings/:index" => FindingPage,
    }
    overview {
        "systems/:system" => OverviewPage,
        "systems/:system/person" => ProfilePage,
        "systems/:system/agent" => ProfilePage,
        "systems/:system/sources" => SourcesPage,
    }
    records {
        "systems/:system/records" => RecordsPage,
    }
    record {
        "systems/:system/records/:index" => RecordPage,
    }
    sessions {
        "systems/:system/sessions" => SessionsPage,
        "systems/:system/session" => SessionPage,
    }
    verification {
        "verify" => VerifyFilePage,
        "systems/:system/verify" => VerifyLogPage,
        "lab" => LabPage,
        "systems/:system/integrity" => IntegrityPage,
    }
    reports {
        "systems/:system/report" => ReportPage,
        "systems/:system/report/sample" => SamplePage,
        "systems/:system/report/pauses" => PausesPage,
        "systems/:system/report/reconcile" => ReconcilePage,
    }
    sign_off {
        "systems/:system/report/prepared" => SignOffPage,
        "systems/:system/report/prepared/:index" => PreparedPage,
        "systems/:system/report/issued" => IssuedPage,
        "systems/:system/report/register" => RegisterPage,
    }
    incidents {
        "systems/:system/incidents" => IncidentsPage,
        "systems/:system/incidents/:index" => IncidentPage,
    }
    governance {
        "systems/:system/access" => AccessPage,
        "systems/:system/holds" => HoldsPage,
        "systems/:system/policy" => PolicyPage,
        "systems/:system/expiry" => ExpiryPage,
        "systems/:system/data" => InventoryPage,
    }
    subjects {
        "people" => PeoplePage,
        "requests" => RequestsPage,
        "requests/:index" => RequestPage,
    }
    identities {
        "systems/:system/candidates" => CandidatesPage,
        "systems/:system/affected" => AffectedPage,
        "aliases" => AliasesPage,
        "approvals" => ApprovalsPage,
    }
    account {
        "account" => AccountPage,
        "second-factor" => SecondFactorPage,
        "my-agents" => MyAgentsPage,
        "connect" => ConnectPage,
        "systems/:system/import" => UploadPage,
    }
    administration {
        "admin" => AdminPage,
        "admin/machines" => MachinesPage,
        "admin/issuers" => IssuersPage,
        "admin/agents" => AgentsPage,
        "admin/upstreams" => UpstreamsPage,
        "admin/anchors" => AnchorsPage,
        "admin/mail" => MailPage,
        "admin/webhooks" => WebhooksPage,
    }
}
