# shellcheck shell=bash
# Completion for dev-sandbox and dev-sandbox-PROFILE.

# --OPTION:COUNT OF ARGUMENTS:VALUES:HELP
_dev_sandbox_options=(
	@shell-options@
)

# COMMAND:VALUES:HELP
_dev_sandbox_commands=(
	@shell-commands@
)

# Prints the names under a title of --help, which include the user's own.
_dev_sandbox_names() {
	command dev-sandbox --help 2>/dev/null |
		awk -v title="$1" '!/^ / { on = index($0, title) == 1; sub(/^[^:]*:/, "") } on { for (i = 1; i <= NF; i++) print $i }'
}

_dev_sandbox_offer() {
	local current=$1 value word
	shift
	for value; do
		[[ $value != FILE && $value != DIR ]] || compopt -o filenames 2>/dev/null
		while IFS= read -r word; do
			[[ $word != "$current"* ]] || COMPREPLY+=("$word")
		done < <(case $value in
			FILE) compgen -f -- "$current" ;;
			DIR) compgen -d -- "$current" ;;
			VARIABLE) compgen -e ;;
			PROFILE) _dev_sandbox_names Profiles ;;
			FRAGMENT) _dev_sandbox_names Fragments ;;
			esac)
		[[ $value == [[:upper:]]* || $value != "$current"* ]] || COMPREPLY+=("$value")
	done
}

# Sets `row` to what follows the name $1 in the rows after it.
_dev_sandbox_find() {
	local name=$1
	shift
	for row; do
		[[ $row != "$name":* ]] || { row=${row#*:} && return; }
	done
	return 1
}

_dev_sandbox() {
	local current=${COMP_WORDS[COMP_CWORD]} dashes=-- pending=0 command='' i word row
	local -a values=() own=() options=("${_dev_sandbox_options[@]%%:*}")
	[[ ${1##*/} != dev-sandbox-* ]] || dashes=--sandbox-
	[[ $current != = ]] || current=
	COMPREPLY=()

	for ((i = 1; i < COMP_CWORD; i++)); do
		word=${COMP_WORDS[i]}
		if [[ $word == [=:] ]]; then
			# Bash splits words at these: what follows is still part of the argument before.
			((pending)) || pending=1
		elif ((pending)); then
			pending=$((pending - 1))
		elif [[ $word == "$dashes"?* ]] && _dev_sandbox_find "--${word#"$dashes"}" "${_dev_sandbox_options[@]}"; then
			pending=${row%%:*} row=${row#*:}
			read -ra values <<<"${row%%:*}"
		elif [[ $word == -- && $dashes == -- ]] && declare -F _command_offset >/dev/null; then
			_command_offset $((i + 1))
			return
		elif [[ ! $command && $dashes == -- ]] && _dev_sandbox_find "$word" "${_dev_sandbox_commands[@]}"; then
			command=$word
			read -ra own <<<"${row%%:*}"
		elif [[ ! $command || $word == -- ]]; then
			# The rest belongs to the program inside.
			_dev_sandbox_offer "$current" FILE
			return
		fi
	done

	if ((pending)); then
		_dev_sandbox_offer "$current" "${values[@]}"
	elif [[ $current == -* ]]; then
		_dev_sandbox_offer "$current" "${own[@]}" "${options[@]/#--/$dashes}"
	elif [[ $command ]]; then
		_dev_sandbox_offer "$current" "${own[@]}"
	elif [[ $dashes == -- ]]; then
		_dev_sandbox_offer "$current" "${_dev_sandbox_commands[@]%%:*}" PROFILE
	else
		_dev_sandbox_offer "$current" FILE
	fi
}

complete -F _dev_sandbox dev-sandbox dev-sandbox-claude dev-sandbox-codex
