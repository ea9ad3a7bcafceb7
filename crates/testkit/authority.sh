#!/usr/bin/env bash
# A timestamp authority made of OpenSSL's commands, in the current folder.
#   authority.sh set-up KEY [PURPOSE]   makes root.pem, an intermediate and signer.pem. KEY is rsa, pss, P-256 or P-384
#   authority.sh reply [OPTION...]      answers the request on standard input
set -euo pipefail

certify() {
    local name=$1 subject=$2
    shift 2
    openssl req -config /dev/null -x509 -noenc -days 30 "${key[@]}" -keyout "$name.key" -out "$name.pem" \
        -subj "/O=Invented Trust Services/CN=$subject" "$@" 2>/dev/null
}

case $1 in
    set-up)
        case $2 in
            rsa) key=(-newkey rsa:2048) ;;
            pss) key=(-newkey rsa:2048 -sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:digest) ;;
            *) key=(-newkey ec -pkeyopt "ec_paramgen_curve:$2") ;;
        esac
        is_ca=(-addext "basicConstraints=critical,CA:TRUE")
        certify root "Root $2" "${is_ca[@]}"
        certify intermediate "Intermediate $2" "${is_ca[@]}" -CA root.pem -CAkey root.key
        certify signer Timestamps -CA intermediate.pem -CAkey intermediate.key \
            -addext "extendedKeyUsage=${3:-critical,timeStamping}"
        # Some authorities send their own certificate twice.
        cat signer.pem intermediate.pem >chain.pem
        printf '%s\n' "[tsa]" "default_tsa = own" "[own]" "serial = serial" "signer_cert = signer.pem" \
            "signer_key = signer.key" "certs = chain.pem" "signer_digest = sha256" "default_policy = 1.2.3.4" \
            "digests = sha1, sha256, sha512" "accuracy = secs:1, millisecs:500" "clock_precision_digits = 3" \
            "tsa_name = yes" "ess_cert_id_alg = sha256" >tsa.cnf
        ;;
    reply)
        openssl ts -reply -config tsa.cnf -queryfile /dev/stdin "${@:2}" 2>/dev/null
        ;;
esac
