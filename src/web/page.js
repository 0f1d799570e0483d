// The page works without this, apart from the buttons that copy.

for (const button of document.querySelectorAll("[data-copy]")) {
	const label = button.textContent;

	button.addEventListener("click", async () => {
		await navigator.clipboard.writeText(button.dataset.copy);
		button.textContent = "Copied";
		setTimeout(() => (button.textContent = label), 1500);
	});
}

// Stopping can take seconds, and a second click on Start would start a second Claude.
addEventListener("submit", (event) => {
	if (event.target.ariaBusy) event.preventDefault();
	event.target.ariaBusy = true;
});

if (location.search.startsWith("?done=")) history.replaceState(null, "", location.pathname);

// Only on returning to the page: while it is in view, no sandbox can move a button under the pointer.
document.addEventListener("visibilitychange", () => {
	const typed = [...document.querySelectorAll("input[required]")].some((input) => input.value);

	if (!document.hidden && !typed && location.pathname.endsWith("/")) location.reload();
});
