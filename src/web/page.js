// The page works without this, apart from the buttons that copy and its updates.

const UPDATE_MS = 2000;
const UPDATES_PER_FULL_ONE = 10;
// After rows have moved, a click may have been meant for what was there before.
const SETTLE_MS = 700;

let movedAt = -SETTLE_MS;

addEventListener("click", async (event) => {
	const button = event.target.closest("button");

	if (!button) return;
	if (
		performance.now() - movedAt < SETTLE_MS ||
		(button.dataset.confirm && !confirm(button.dataset.confirm))
	) {
		event.preventDefault();
	} else if (button.dataset.copy) {
		const label = button.textContent;

		await navigator.clipboard.writeText(button.dataset.copy);
		button.textContent = "Copied";
		setTimeout(() => (button.textContent = label), 1500);
	}
});

// Stopping can take seconds, and a second click on Start would start a second Claude.
addEventListener("submit", (event) => {
	if (event.target.ariaBusy) event.preventDefault();
	event.target.ariaBusy = true;
});
addEventListener("pageshow", () => {
	for (const form of document.forms) form.ariaBusy = null;
});

if (location.search.startsWith("?done=")) history.replaceState(null, "", location.pathname);

// What each button would do, and where it is.
function buttons() {
	return [...document.querySelectorAll("button")]
		.map((button) => [button.offsetTop, button.value, button.form?.elements.id?.value])
		.join();
}

function replace(id, fresh) {
	const old = document.getElementById(id);
	const next = fresh.getElementById(id);
	const inUse = [...old.querySelectorAll("input[required]")].some(
		(input) => input.value || input == document.activeElement,
	);

	if (next && !inUse && !old.querySelector("[aria-busy]") && next.innerHTML != old.innerHTML)
		old.replaceWith(next);
}

async function update(count) {
	try {
		if (document.hidden) return;

		const response = await fetch(count % UPDATES_PER_FULL_ONE ? "./?brief=1" : "./");
		const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
		const before = buttons();

		document.body.classList.toggle("stale", !response.ok);
		replace("live", fresh);
		replace("conversations", fresh);
		if (buttons() != before) movedAt = performance.now();
	} catch {
		document.body.classList.add("stale");
	} finally {
		setTimeout(update, UPDATE_MS, count + 1);
	}
}

if (document.getElementById("live")) setTimeout(update, UPDATE_MS, 1);
