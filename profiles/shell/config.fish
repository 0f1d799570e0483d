functions --copy fish_prompt __sandbox_users_prompt

function fish_prompt
    # The user's prompt goes first, while $status is still the last command's.
    set -l prompt (__sandbox_users_prompt | string collect)
    printf '%s%s%s %s' (set_color yellow) (/bin/sh /run/dev-sandbox/shell/label) (set_color normal) $prompt
end
