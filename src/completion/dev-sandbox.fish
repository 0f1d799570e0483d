# Completion for dev-sandbox and dev-sandbox-PROFILE.

# --OPTION:COUNT OF ARGUMENTS:VALUES:HELP
function __dev_sandbox_options
    printf '%s\n' \
        @shell-options@

end

# COMMAND:VALUES:HELP
function __dev_sandbox_commands
    printf '%s\n' \
        @shell-commands@

end

# Prints the names under a title of --help, which include the user's own.
function __dev_sandbox_names -a title
    set -l help (command dev-sandbox --help 2>/dev/null | string collect)
    string match -rg -- "(?m)^$title"'[^:]*:(.*(?:\n .*)*)' "$help" | string match -ra '\S+'
end

function __dev_sandbox_offer -a prefix
    set -l current (commandline -ct | string sub -s (math (string length -- "$prefix") + 1))
    for value in $argv[2..]
        switch $value
            case FILE
                __fish_complete_path "$current"
            case DIR
                __fish_complete_directories "$current"
            case VARIABLE
                set --names --export
            case PROFILE
                __dev_sandbox_names Profiles
            case FRAGMENT
                __dev_sandbox_names Fragments
            case '*'
                printf '%s\n' $value
        end
    end | string replace -r '^' -- "$prefix"
end

# Prints the fields of the option that a word names, if it does.
function __dev_sandbox_option -a dashes word
    set -l name (string match -rg -- "^$dashes([a-z0-9-]+)(?:=|\$)" $word)
    and __dev_sandbox_options | string match -- "--$name:*" | string split -m 3 :
end

function __dev_sandbox_complete -a dashes
    set -l words (commandline -opc)[2..]
    set -l current (commandline -ct)
    set -l pending 0
    set -l values
    set -l command

    while set -q words[1]
        set -l word $words[1]
        set -e words[1]
        set -l option (__dev_sandbox_option $dashes $word)
        if test $pending -gt 0
            set pending (math $pending - 1)
        else if set -q option[1]
            set pending $option[2]
            set values (string split -n ' ' -- $option[3])
            string match -q -- '*=*' $word; and set pending (math $pending - 1)
        else if test "x$word$dashes" = x----
            complete --do-complete (string join -- ' ' (string escape -- $words) "$current")
            return
        else if not set -q command[1]
            set command (__dev_sandbox_commands | string match -r -- '^'(string escape --style=regex -- $word)':.*' | string split -m 2 :)
            if not set -q command[1]; or test "x$dashes" != x--
                # The rest belongs to the program inside.
                __dev_sandbox_offer '' FILE
                return
            end
        end
    end

    set -l option (__dev_sandbox_option $dashes "$current")
    if test $pending -gt 0
        __dev_sandbox_offer '' $values
    else if set -q option[1]; and string match -q -- '*=*' "$current"
        __dev_sandbox_offer (string split -f 1 = -- $current)= (string split -n ' ' -- $option[3])
    else if string match -q -- '-*' "$current"
        string split -n ' ' -- "$command[2]" | string match -- '-*'
        __dev_sandbox_options | string replace -r -- '^--([^:]*):[^:]*:[^:]*:' "$dashes\$1"\t
    else if set -q command[1]
        __dev_sandbox_offer '' (string split -n ' ' -- $command[2])
    else if test "x$dashes" = x--
        __dev_sandbox_commands | string replace -r ':[^:]*:' \t
        __dev_sandbox_offer '' PROFILE
    else
        __dev_sandbox_offer '' FILE
    end
end

set -l name (status basename | string replace .fish '')
if test $name = dev-sandbox
    complete -c $name -f -a '(__dev_sandbox_complete --)'
else
    complete -c $name -f -a '(__dev_sandbox_complete --sandbox-)'
end
