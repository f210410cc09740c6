// "/" goes to the search box; j and k walk the results, from the one that was last clicked or focused.
const results = [...document.querySelectorAll(".result")];

for (const type of ["focusin", "pointerdown"]) {
  document.addEventListener(type, ({ target }) => {
    const place = results.indexOf(target.closest(".result"));
    // In the history, so that it is still known after following a result and coming back.
    if (place >= 0 && place !== history.state?.place) history.replaceState({ place }, "");
  });
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, textarea, select")) return;
  const step = { j: 1, k: -1 }[event.key];
  if (event.key === "/") {
    event.preventDefault();
    const box = document.querySelector(".box input");
    box.focus();
    box.select();
  } else if (step) {
    const place = history.state?.place;
    const firstInView = results.findIndex((result) => result.getBoundingClientRect().top >= 0);
    const next = place === undefined ? firstInView : Math.min(Math.max(place + step, 0), results.length - 1);
    results[next]?.querySelector("h3 a")?.focus();
  }
});
