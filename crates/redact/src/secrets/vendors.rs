//! Keys and tokens that their issuer's prefix gives away. Each cue is the start of a token.
//!
//! The rules of gitleaks are a good list to compare this one with when a provider adds a prefix.

use super::Rule;
use crate::text::{is_uuid, looks_generated};

pub(super) static RULES: [Rule; 20] = [
    Rule::new("whosent_", r"\b whosent_[a-z]+_[\w-]{43}", always),
    // JSON Web Tokens, signed or encrypted, and PASETO.
    Rule::new("eyJ", r"\b eyJ[\w-]{8,} \. [\w-]* \. [\w-]* (?: \.[\w-]{8,}\.[\w-]{8,} )?", always),
    Rule::new("v2.local. v3.local. v4.local.", r"\b v[2-4]\.local\.[\w-]{40,}", always),
    // OpenAI, Anthropic and the many that copy their prefix, which a branch's or package's name can have too.
    Rule::new("sk-", r"\b sk-[\w-]{20,}", has_random_part),
    // Other providers of models and their tools.
    Rule::new(
        "hf_ gsk_ xai- pplx- r8_ nvapi- lsv2_ pcsk_ tvly- csk- fw_ jina_ e2b_ fc- tgp_v1_ ABSK",
        r"\b (?: (?: hf|gsk|r8|fw|e2b )_[[:alnum:]]{24,} | (?: xai|pplx|nvapi|tvly|csk|fc )-[\w-]{28,}
               | (?: lsv2|pcsk|jina|tgp_v1 )_[\w-]{30,} | ABSK[[:alnum:]+/]{80,}=* )",
        has_random_part,
    ),
    // GitHub, GitLab, Atlassian and Bitbucket.
    Rule::new(
        "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- glcbt- glsoat- gloas- glagent- glft- glimt-
         glffct-
         GR1348941 ATATT ATCTT ATBB",
        r"\b (?: gh[pousr]_\w{30,} | github_pat_\w{30,} | GR1348941[\w-]{20,}
               | gl(?: pat|dt|rt|ptt|cbt|soat|oas|agent|ft|ffct|imt )-[\w-]{20,} (?: \.\w{2}\.\w{9} )?
               | AT[AC]TT3[\w=-]{30,} | ATBB\w{28,} )",
        always,
    ),
    // Registries of packages and images.
    Rule::new(
        "npm_ pypi- dckr_ rubygems_ AKCp cmVmdGtu oy2 CLOJARS_",
        r"\b (?: npm_[[:alnum:]]{30,} | pypi-[\w-]{50,} | dckr_[po]at_[\w-]{20,} | rubygems_[[:xdigit:]]{40,}
               | AKCp[[:alnum:]]{60,} | cmVmdGtu[[:alnum:]]{50,} | oy2[a-z0-9]{43}\b | CLOJARS_[[:alnum:]]{50,} )",
        has_random_part,
    ),
    // Amazon, Google, Alibaba and Tencent.
    Rule::new(
        "AKIA ASIA ABIA AIza ya29. GOCSPX- 1//0 LTAI AKID",
        r"\b (?: (?: AKIA|ASIA|ABIA )[A-Z0-9]{16} | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,}
               | 1//0[\w-]{40,} | LTAI[[:alnum:]]{16,20}\b | AKID[[:alnum:]]{32}\b )",
        always,
    ),
    // Hosting: DigitalOcean, Fly.io, Heroku, Netlify, Vercel, Render, Tailscale and Pulumi.
    Rule::new(
        "dop_v1_ doo_v1_ dor_v1_ fo1_ fm1 fm2_ HRKU- nfp_ vcp_ vck_ rnd_ tskey- pul-",
        r"\b (?: do[por]_v1_[[:xdigit:]]{40,} | fo1_[\w-]{40,} | fm[12][ar]?_[\w+/=-]{60,} | HRKU-[\w-]{30,}
               | (?: nfp|vcp|vck|rnd )_[[:alnum:]]{24,} | tskey-[\w-]{20,} | pul-[[:xdigit:]]{40} )",
        has_random_part,
    ),
    // Data: Supabase, PlanetScale, Neon, Aiven and Databricks.
    Rule::new(
        "sbp_ sb_secret_ pscale_ npg_ napi_ AVNS_ dapi",
        r"\b (?: sbp_\w{30,} | sb_secret_[\w-]{20,} | pscale_(?: tkn|pw|oauth )_[\w.=-]{30,} | npg_[[:alnum:]]{12,}
               | napi_[[:alnum:]]{40,} | AVNS_[\w-]{15,} | dapi[[:xdigit:]]{32}(?: -\d )? )",
        has_random_part,
    ),
    // Stores of secrets: Vault, Doppler, 1Password and age, and a private key in Base64.
    Rule::new(
        "hvs. hvb. hvr. dp.pt. dp.st. dp.sa. dp.ct. ops_eyJ AGE-SECRET-KEY- LS0tLS1CRUdJTi",
        r"\b (?: hv[sbr]\.[\w-]{24,} | dp\.(?: pt|st|sa|ct )\.[\w.-]{30,} | ops_eyJ[\w+/=-]{40,}
          | AGE-SECRET-KEY-1\w{50,}
               | LS0tLS1CRUdJTiB(?: QUklWQVRF|SU0EgUFJJVkFUR|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZBVEU )[[:alnum:]+/]{20,}=*
               )",
        always,
    ),
    // Payments and shops: Stripe, Square, Shopify, Mollie and Braintree.
    Rule::new(
        "sk_ rk_ whsec_ sq0 shpat_ shpca_ shppa_ shpss_ live_ access_token$",
        r"\b (?: [sr]k_(?: live|test|prod )_\w{16,} | sk_[[:alnum:]]{32,} | whsec_[\w+/]{24,}=*
          | sq0(?: atp|csp )-[\w-]{22,}
               | shp(?: at|ca|pa|ss )_[[:alnum:]]{32,} | live_[[:alnum:]]{30}\b
               | access_token\$production\$[\w$]{30,} )",
        has_random_part,
    ),
    // Messages: Slack, SendGrid, Mailgun, Brevo and Resend.
    Rule::new(
        "xox xapp- SG.",
        r"\b (?: xox[abcdeoprs][-.][\w.%-]{9,}\w | xapp-[\w-]{10,} | SG\.[\w-]{16,}\.[\w-]{16,} )",
        always,
    ),
    Rule::new(
        "key- xkeysib- xsmtpsib- re_",
        r"\b (?: key-[[:xdigit:]]{32}\b | x(?: key|smtp )sib-[\w-]{60,} | re_[[:alnum:]]{8}_[[:alnum:]]{24}\b )",
        looks_generated,
    ),
    // Monitoring and builds: Grafana, Sentry, New Relic, Dynatrace, SonarQube, PostHog, CircleCI and Buildkite.
    Rule::new(
        "glsa_ glc_ sntrys_ sntryu_ NRAK- NRII- dt0c01. sqp_ squ_ sqa_ phx_ CCIPAT_ bkua_ sgp_",
        r"\b (?: (?: glsa|glc|sntry[su]|sq[pua]|phx|CCIPAT|bkua|sgp )_[\w+/=]{30,} | NR(?: AK|II )-[\w-]{25,}
               | dt0c01\.\w{24}\.\w{60,} )",
        has_random_part,
    ),
    // Twilio, Meta, OpenShift and Yandex, whose prefixes are short.
    Rule::new(
        "SK EAA sha256~ AQVN",
        r"\b (?: SK[[:xdigit:]]{32}\b | EAA[A-Za-z][[:alnum:]]{100,} | sha256~[\w-]{43} | AQVN[\w-]{35,38}\b )",
        has_random_part,
    ),
    // Discord, whose tokens start with a number in Base64, Airtable and Harness.
    Rule::new(
        "MT Nj Nz OD OT pat sat.",
        r"\b (?: [MNO][\w-]{23,27} \. [\w-]{6} \. [\w-]{27,40} | pat\w{14} \. [[:xdigit:]]{64}
               | [ps]at \. [\w-]{22} \. \w{24} \. \w{20} ) \b",
        looks_generated,
    ),
    // Grafana's and Cloudflare's older keys, Cloudflare's tunnels, Octopus, 1Password's account key and Bedrock.
    Rule::new(
        "eyJrIjoi eyJhIjoi v1.0- API- A3- bedrock-api-key-",
        r"\b (?: eyJ[rh]Ijoi[[:alnum:]]{70,}=* | v1\.0-[[:xdigit:]]{24}-[[:xdigit:]]{100,} | API-[A-Z0-9]{26,32}\b
               | A3 (?: -[A-Z0-9]{5,11} ){5,6} | bedrock-api-key-[[:alnum:]+/]{28,}=* )",
        looks_generated,
    ),
    // Smaller services.
    Rule::new(
        "rpa_ pnu_ rdme_ duffel_ shippo_ ico- tfp_ fio-u- p8e- s-s4t2 EZAK EZTK FLWSECK api_org_ hcaik_ ory_ pdl_
         wandb_v1_ xpl_ waka_ dvc_ cfut_ cfat_",
        r"\b (?: (?: rpa|pnu|rdme|duffel|shippo|tfp|api_org|hcaik|ory|pdl|wandb_v1|xpl|waka|dvc|cf[ua]t )_
               | (?: ico|fio-u|p8e|s-s4t2(?: ud|af )|FLWSECK(?: _TEST )? )- | EZ[AT]K ) [\w-]{30,}",
        |token| has_random_part(token) && looks_generated(token),
    ),
    // Office tools: Linear, Notion, Figma, Postman, HubSpot, Dropbox, Contentful and Mapbox.
    Rule::new(
        "lin_api_ lin_oauth_ ntn_ secret_ figd_ PMAK- pat-na pat-eu sl. CFPAT- sk.eyJ",
        r"\b (?: (?: lin_api|lin_oauth|ntn|secret )_[[:alnum:]]{32,} | figd_[\w-]{30,} | (?: PMAK|CFPAT )-[\w-]{40,}
               | pat-(?: na|eu )\d-[\w-]{36} | sl\.(?: u\. )?[\w-]{100,} | sk\.eyJ[\w.-]{40,} )",
        has_random_part,
    ),
];

/// Whether a cue at `at` could be a token's prefix.
pub(super) fn starts_word(text: &str, at: usize) -> bool {
    !text.as_bytes()[..at].last().is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
}

fn always(_: &str) -> bool {
    true
}

/// Tells a token from words that are joined by hyphens.
fn has_random_part(token: &str) -> bool {
    let ends_with_uuid = token.get(token.len().saturating_sub(36)..).is_some_and(is_uuid);
    ends_with_uuid
        || token.split(['-', '_']).any(|part| part.len() >= 20 || (part.len() >= 10 && looks_generated(part)))
}
