#!/bin/sh
# Runs beside Whosent's hook. It notes each payload, with how many lines each transcript had at that moment.
# It also plays a person's own hook, which replaces one command and blocks another.
payload=$(cat)
lines=$(cd "$1/home" && find .claude/projects .codex/sessions -type f -exec grep -Hc '' {} + 2>/dev/null | tr '\n' ' ')
printf '{"lines":"%s","payload":%s}\n' "$lines" "$payload" >>"$1/hooks.jsonl"
case $payload in
*'"PreToolUse"'*replace-me*)
    echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow","updatedInput":{"command":"echo replaced"}}}'
    ;;
*'"PreToolUse"'*block-me*)
    echo "This command is not allowed here." >&2
    exit 2
    ;;
esac
