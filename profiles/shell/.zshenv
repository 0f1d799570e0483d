# zsh reads the user's own files from here on.
unset ZDOTDIR
PROMPT='%~ %# '
HISTFILE=~/.zsh_history HISTSIZE=10000 SAVEHIST=10000
setopt inc_append_history
[[ -f ~/.zshenv ]] && . ~/.zshenv
# With no file of its own in the home, zsh would open its menu for new users.
[[ -f ${ZDOTDIR:-~}/.zshrc || -f ~/.zshenv ]] || : >>~/.zshrc

# Before each prompt, since a theme may have written PROMPT anew. The label stays in psvar, so a
# branch's name is never expanded.
__sandbox_prompt() {
	psvar[9]=$(/bin/sh /run/dev-sandbox/shell/label)
	[[ $PROMPT == *%9v* ]] || PROMPT='%F{yellow}%9v%f '$PROMPT
	# Stay last, behind the hooks that .zshrc adds.
	precmd_functions=(${precmd_functions:#__sandbox_prompt} __sandbox_prompt)
}
precmd_functions+=(__sandbox_prompt)
