#compdef dev-sandbox dev-sandbox-claude dev-sandbox-codex

# --OPTION:COUNT OF ARGUMENTS:VALUES:HELP
local -a option_rows=(
	@shell-options@
)

# COMMAND:VALUES:HELP
local -a command_rows=(
	@shell-commands@
)

_dev_sandbox_offer() {
	local value help status_=1
	for value; do
		# The names in --help include the user's own.
		[[ $value != (PROFILE|FRAGMENT) ]] || help=$(command dev-sandbox --help 2>/dev/null)
		case $value in
		FILE) _files ;;
		DIR) _files -/ ;;
		VARIABLE) _parameters -g '*export*' ;;
		PROFILE) compadd -- ${=${${help#*$'\n'Profiles:}%%$'\n'Fragments*}} ;;
		FRAGMENT) compadd -- ${=${${help#*$'\n'Fragments*:}%%$'\n\n'*}} ;;
		*) compadd -- $value ;;
		esac && status_=0
	done
	return status_
}

local dashes=-- command row i pending=0
local -a values own fields described
[[ $service != dev-sandbox-* ]] || dashes=--sandbox-

for ((i = 2; i < CURRENT; i++)); do
	row=${option_rows[(r)--${(b)${words[i]#$dashes}%%=*}:*]}
	fields=("${(@s.:.)row}")
	if ((pending)); then
		((pending--))
	elif [[ $words[i] == $dashes?* && -n $row ]]; then
		pending=$fields[2] values=(${=fields[3]})
		[[ $words[i] != *=* ]] || ((pending && pending--))
	elif [[ $words[i] == -- && $dashes == -- ]]; then
		shift $i words
		((CURRENT -= i))
		_normal
		return
	elif [[ -z $command ]]; then
		row=${command_rows[(r)${(b)words[i]}:*]}
		# Otherwise the rest belongs to the program inside.
		[[ -n $row && $dashes == -- ]] || { _files; return }
		command=$words[i] own=(${=${${row#*:}%%:*}})
	fi
done

if ((pending)); then
	_dev_sandbox_offer $values
elif [[ $PREFIX == $dashes*=* ]]; then
	row=${option_rows[(r)--${(b)${PREFIX#$dashes}%%=*}:*]}
	fields=("${(@s.:.)row}")
	compset -P 1 '*='
	_dev_sandbox_offer ${=fields[3]}
elif [[ $PREFIX == -* ]]; then
	for row in $option_rows; do described+=("$dashes${${row%%:*}#--}:${row#*:*:*:}"); done
	_dev_sandbox_offer ${(M)own:#-*}
	_describe option described
elif [[ -n $command ]]; then
	_dev_sandbox_offer $own
elif [[ $dashes == -- ]]; then
	for row in $command_rows; do described+=("${row%%:*}:${row#*:*:}"); done
	_dev_sandbox_offer PROFILE
	_describe command described
else
	_files
fi
