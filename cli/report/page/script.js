// Folds and filters the matrix. Without it the page is whole, with every case shown.
"use strict";
const words = document.getElementById("words");
const result = document.getElementById("result");
const scenarios = [...document.querySelectorAll("#matrix tbody")].map(body => ({
	body,
	button: body.querySelector("button"),
	rows: [...body.querySelectorAll(".case")],
}));

function matches(scenario, row, wanted) {
	const text = `${scenario.button.textContent}/${row.textContent}`.toLowerCase();

	return wanted.every(word => text.includes(word)) &&
		(!result.value || row.querySelector(`span.${result.value}`));
}

function show(scenario, open) {
	const wanted = words.value.toLowerCase().split(/\s+/).filter(Boolean);
	let count = 0;

	for (const row of scenario.rows) {
		const match = matches(scenario, row, wanted);

		row.hidden = !match || !open;
		count += match ? 1 : 0;
	}
	scenario.body.hidden = count === 0;
	scenario.button.setAttribute("aria-expanded", open);
	return count;
}

function filter() {
	const filtering = Boolean(words.value.trim() || result.value);
	const count = scenarios.reduce((sum, scenario) => sum + show(scenario, filtering), 0);

	document.getElementById("shown").textContent = `${count} case${count === 1 ? "" : "s"}`;
}

// A link to a known finding opens it.
function reveal() {
	const target = document.getElementById(location.hash.slice(1));

	if (target && target.tagName === "DETAILS")
		target.open = true;
}

if (words) {
	for (const scenario of scenarios)
		scenario.button.onclick = () => show(scenario, scenario.button.getAttribute("aria-expanded") !== "true");
	words.value = new URLSearchParams(location.search).get("filter") || words.value;
	words.oninput = result.onchange = filter;
	filter();
}
addEventListener("hashchange", reveal);
reveal();
