# shellcheck shell=bash disable=SC2016,SC2034,SC2086,SC2317 # The choices are evaluated by name.
# Usage: wreck.sh work|wreck SEED COUNT. Does random things to the repository at hand. Most may fail.
RANDOM=$2
export GIT_AUTHOR_DATE="@$2 +0000" GIT_COMMITTER_DATE="@$2 +0000"
mutate() { python3 "${BASH_SOURCE[0]%/*}/../copy/mutate.py" $RANDOM "$1"; }
some() { find "$@" | LC_ALL=C sort | awk -v seed=$RANDOM 'BEGIN { srand(seed) } rand() < 0.3'; }

work=(
	'mutate 10'
	'mutate 10'
	'echo $RANDOM >>.env; echo $RANDOM >$RANDOM.log'
	'git add -A'
	'git add -A; git commit -qm $RANDOM'
	'git commit -qa --amend -m $RANDOM'
	'git stash -qu'
	'git switch -qc b$RANDOM'
	'git switch -q --detach'
	'git tag -am tag t$RANDOM'
	'git gc -q'
	'git merge -q --no-edit main'
)
wreck=(
	"${work[@]}"
	'git checkout -q .; git clean -qfdx -e node_modules'
	'git reset -q --hard HEAD~'
	'git stash clear'
	'git for-each-ref --format="delete %(refname)" | git update-ref --stdin'
	'git reflog expire --expire=now --all; git gc -q --prune=now'
	'rm -rf .git'
	'rm -rf .git; git init -q'
	'find . -mindepth 1 -name node_modules -prune -o -print0 | sort -zr | xargs -0 rm -rf'
	'some .git -type f | xargs rm -f'
	'for file in $(some .git -type f); do chmod u+w $file; echo junk 1<>$file; done'
	'for file in $(some .git/objects -type f); do rm -f $file; echo junk >$file; done'
	'chmod -R go= src .git; chmod 0 src'
	'rm .gitignore'
)

declare -n choices=$1
for ((step = 0; step < $3; step++)); do
	choice=${choices[RANDOM % ${#choices[@]}]}
	echo "$1: $choice"
	eval "$choice" &>/dev/null
done
exit 0
