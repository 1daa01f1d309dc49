// flamegraph.js: labels that fit, hover, zoom and search. Names are only ever read and written as text.
"use strict";
(() => {
	const [graph, labels, head, details, matched, reset, search] =
		["frames", "labels", "head", "details", "matched", "reset", "search"]
			.map(id => document.getElementById(id));

	// Each frame comes after its caller, so those of one row are in order from left to right.
	const frames = [...graph.children].map(element => {
		const [title, box] = element.children;
		const start = Number(element.dataset.start);
		const about = title.textContent, name = about.slice(0, about.lastIndexOf(" ("));

		return {
			element, box, about, name, start,
			label: element.dataset.label ?? name,
			end: start + Number(element.dataset.weight),
			y: Number(box.getAttribute("y")),
		};
	});
	const byElement = new Map(frames.map(frame => [frame.element, frame]));
	const frameAt = event => byElement.get(event.target.closest("g"));
	const root = frames[0];
	// The root's label is the model for all.
	const model = labels.firstElementChild, inset = Number(model.firstChild.getAttribute("x"));
	const letter = model.firstChild.getComputedTextLength() / root.label.length;
	const graphWidth = () => graph.parentNode.width.baseVal.value;
	let focus = root, pattern = "";

	// The end of a qualified name says most, so its namespaces go first.
	function clipped(name, pixels) {
		const room = Math.floor((pixels - 2 * inset) / letter);
		let letters = [...name];

		for (let at = 0; letters.length > room && (at = name.indexOf("::", at) + 2) > 1;)
			letters = ["\u2026", ...name.slice(at)];
		if (letters.length <= room)
			return letters.join("");
		return letters.slice(0, room - 1).join("") + "\u2026";
	}

	// A frame's part of what is in focus, from 0 to 1.
	function placeOf(frame) {
		const start = Math.max(frame.start, focus.start), whole = focus.end - focus.start;

		return [(start - focus.start) / whole, (Math.min(frame.end, focus.end) - start) / whole];
	}

	function put(element, [x, width]) {
		element.setAttribute("x", `${100 * x}%`);
		element.setAttribute("width", `${100 * width}%`);
	}

	function drawLabels() {
		const width = graphWidth();

		labels.replaceChildren();
		for (const frame of frames) {
			const place = placeOf(frame), pixels = place[1] * width;

			if (pixels < 2 * inset + Math.min(frame.label.length, 4) * letter)
				continue;
			const label = labels.appendChild(model.cloneNode(true));

			put(label, place);
			label.setAttribute("y", frame.y);
			label.classList.toggle("above", frame.y < focus.y);
			label.firstChild.textContent = clipped(frame.label, pixels);
		}
	}

	function zoom(to) {
		focus = to;
		for (const frame of frames) {
			const place = placeOf(frame);

			frame.element.classList.toggle("hidden", place[1] <= 0);
			frame.element.classList.toggle("above", frame.y < focus.y);
			if (place[1] > 0)
				put(frame.box, place);
		}
		drawLabels();
		reset.classList.toggle("hidden", focus === root);
	}

	function unzoom() {
		zoom(root);
		scrollTo(0, 0);
	}

	// Text counts as itself too, since names such as operator() are full of punctuation.
	function matcher(text) {
		const literal = name => name.toLowerCase().includes(text.toLowerCase());

		try {
			const expression = new RegExp(text, "i");

			return name => literal(name) || expression.test(name);
		} catch {
			return literal;
		}
	}

	function find(text) {
		const matches = matcher(text);
		let weight = 0, covered = 0;

		pattern = text;
		for (const frame of frames) {
			const found = text !== "" && frame !== root && (matches(frame.name) || matches(frame.label));

			frame.element.classList.toggle("found", found);
			// A match below another one is already counted.
			if (found && frame.start >= covered) {
				weight += frame.end - frame.start;
				covered = frame.end;
			}
		}
		const bound = graph.dataset.whole === "yes" ? "" : "at least ";

		matched.textContent = text && `Matched: ${bound}${(100 * weight / root.end).toFixed(2)}%`;
	}

	function ask() {
		find(prompt("Search for a name or a regular expression", pattern) ?? pattern);
	}

	graph.addEventListener("mouseover", event => {
		const frame = frameAt(event), numbers = frame.about.slice(frame.name.length);
		const room = Math.max(graphWidth() - numbers.length * letter, 20 * letter);
		const fits = frame.name.length * letter <= room - 2 * inset;

		details.textContent = clipped(fits ? frame.name : frame.label, room) + numbers;
	});
	graph.addEventListener("mouseout", () => details.textContent = "");
	graph.addEventListener("click", event => zoom(frameAt(event)));
	reset.addEventListener("click", unzoom);
	search.addEventListener("click", ask);
	window.addEventListener("keydown", event => {
		if (event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey))) {
			event.preventDefault();
			ask();
		} else if (event.key === "Escape") {
			unzoom();
			find("");
		}
	});
	window.addEventListener("resize", drawLabels);
	window.addEventListener("scroll", () => head.setAttribute("transform", `translate(0 ${scrollY})`));
	search.classList.remove("hidden");
	drawLabels();
})();
