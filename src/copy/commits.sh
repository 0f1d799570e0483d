# shellcheck shell=sh disable=SC2086 # What is not quoted is a list of ids.
# Runs under `sh -e` in git's own sandbox (git/confined.h), where the only other program is $GIT.
#
#   /real   the project's repository; writable for deliver and withdraw
#   /copy   the copy's repository; only for find and pack
#   /tree   the copy's files; likewise
#   /tmp    the current directory; the objects that are made here go there too

real() { "$GIT" --git-dir=/real "$@"; }
copy() {
	GIT_OBJECT_DIRECTORY=/tmp GIT_ALTERNATE_OBJECT_DIRECTORIES=/copy/objects \
		"$GIT" --git-dir="$git_dir" -c core.splitIndex=false \
		-c user.name=dev-sandbox -c user.email=dev-sandbox@localhost "$@"
}

prefixed() { while read -r id _; do echo "$1$id"; done; }

# Lists those of the commits in the file `ours` that are new, by the arguments.
new() { copy rev-list --ignore-missing --stdin "$@" <ours; }

# Sets $commits to those that no ref or reflog of the real repository leads to. There may be tens of
# thousands of refs, so git goes through them once, and `ours` gets the few commits that matter: the
# new ones, and with "^" their old parents, which `parents` has too.
find_new() {
	{
		real for-each-ref --format='^%(objectname)'
		real rev-list --no-walk --reflog --ignore-missing HEAD -- | prefixed ^
	} >known
	commits=$(copy rev-list --ignore-missing --stdin --all --reflog --boundary <known)
	for id in $commits; do
		case $id in -*) echo "^${id#-}" && echo "^${id#-}" >&3 ;; *) echo "$id" ;; esac
	done >ours 3>parents
	commits=$(new)
}

# Passes on the lines "ID NAME" whose commit is among $1.
among() { while read -r id name; do case $1 in *"$id"*) echo "$id $name" ;; esac done; }

# Prints "ID $3NAME" for each of the commits $1 that has a ref below $2.
named() {
	[ -n "$1" ] || return 0
	echo "$1" | copy log --stdin --no-walk --no-show-signature --no-color --decorate=short \
		--decorate-refs="$2" --format='%H %D' >decorated
	while read -r id names; do
		[ -z "$names" ] || echo "$id $3${names##* }"
	done <decorated
}

# Whether the index has content that neither the changed files nor the real index have.
stages_more() {
	copy diff-index --cached --ita-invisible-in-index --diff-filter=AMT \
		"${head:-$(copy hash-object -t tree /dev/null)}" >staged || exit
	[ -s staged ] || return
	{
		while read -r _ _ _ id _; do echo "$id"; done <staged
		copy hash-object --no-filters --stdin-paths <changed | prefixed ^
	} | GIT_ALTERNATE_OBJECT_DIRECTORIES=/copy/objects "$GIT" --git-dir=/real \
		rev-list --objects --ignore-missing --stdin --not --indexed-objects >blobs || exit
	[ -s blobs ]
}

# Of a path in conflict, the last stage is taken.
commit_index() (
	copy ls-files --stage >entries
	export GIT_INDEX_FILE=/tmp/index
	copy read-tree --empty
	while IFS='	' read -r entry path; do
		printf '%s\t%s\n' "${entry% *}" "$path"
	done <entries | copy update-index --index-info
	tree=$(copy write-tree --missing-ok)
	copy commit-tree --no-gpg-sign ${head:+-p "$head"} -m 'What was staged in the copy' "$tree"
)

# Prints one commit that leads to all those given.
join_commits() {
	[ $# != 1 ] || { echo "$1" && return; }
	tree="$1^{tree}"
	for id; do shift && set -- "$@" -p "$id"; done
	copy commit-tree --no-gpg-sign "$@" -m 'What no branch of the copy led to' "$tree"
}

# Writes "ID NAME" to `tips` for each line of work that the real repository lacks.
# Standard input has the changed files. $1 is a date, with which a second run makes the same
# commits, and $2 is the git directory of the project's own work tree.
find_tips() {
	export GIT_AUTHOR_DATE="@$1 +0000" GIT_COMMITTER_DATE="@$1 +0000"
	while IFS= read -r path; do printf '/tree/%s\n' "$path"; done >changed

	for git_dir in /copy /copy/worktrees/*; do
		[ -d "$git_dir" ] || continue
		head=$(copy rev-parse -q --verify HEAD) || head=
		if [ -f "$git_dir/index" ] && stages_more; then commit_index; fi
	done >indexes
	git_dir=$2
	head=$(copy rev-parse -q --verify HEAD) || head=none
	git_dir=/copy
	find_new
	echo "$head HEAD" | among "$commits" >tips
	named "$commits" refs/heads '' >>tips

	# What was only fetched is not the copy's work.
	commits=$(new --not --remotes)
	copy rev-list -g refs/stash -- 2>/dev/null | while read -r id; do echo "$id stash"; done |
		among "$commits" >>tips
	named "$commits" refs/tags tag- >>tips

	# All the rest goes under one name: what was reset, amended or rebased away, and other refs.
	tips=$(prefixed '' <tips)
	rest=$(new --not --remotes $tips)
	count=$(copy rev-list --count --stdin $rest $tips <parents)
	if [ -n "$rest" ]; then
		rest=$(copy merge-base --independent $rest)
		rest=$(join_commits $rest)
		echo "$rest reflog" >>tips
	fi
	while read -r id; do echo "$id index"; done <indexes >>tips
}

action=$1 && shift
case $action in
# Prints the number of new commits, and then the tips.
find)
	find_tips "$@"
	echo "$count"
	while read -r line; do printf '%s\n' "$line"; done <tips
	;;
pack)
	find_tips "$@"
	# The parent of an index's commit may be any old one.
	if [ -s indexes ]; then old=known; else old=parents; fi
	prefixed '' <tips >>$old
	copy rev-list --ignore-missing --stdin --objects <$old >objects
	copy pack-objects -q --stdout <objects
	;;
# Reads the pack. Takes pairs of an id and a branch, and prints each with the name that it got.
deliver)
	real index-pack --strict --stdin >/dev/null
	while [ $# != 0 ]; do
		name=$2
		# A branch "dev-sandbox" rules out any below that name.
		if real show-ref -q --verify "refs/heads/${2%/*}"; then name=${2%/*}-${2#*/}; fi
		branch=$name number=1
		while id=$(real rev-parse -q --verify "refs/heads/$branch") && [ "$id" != "$1" ]; do
			number=$((number + 1)) branch=$name-$number
		done
		real update-ref -m 'dev-sandbox apply' "refs/heads/$branch" "$1"
		echo "$1 $branch" && shift 2
	done
	;;
# Takes one such pair.
withdraw)
	real worktree list --porcelain >worktrees
	while read -r line; do [ "$line" != "branch refs/heads/$2" ] || exit 0; done <worktrees
	[ "$(real rev-parse -q --verify "refs/heads/$2")" != "$1" ] ||
		real update-ref -d "refs/heads/$2" "$1"
	;;
esac
