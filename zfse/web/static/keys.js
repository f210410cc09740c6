// "/" goes to the search box; j and k walk the results.
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, textarea, select")) return;
  const step = { j: 1, k: -1 }[event.key];
  if (event.key === "/") {
    event.preventDefault();
    const box = document.querySelector(".box input");
    box.focus();
    box.select();
  } else if (step) {
    const links = [...document.querySelectorAll(".result h3 a")];
    links[links.indexOf(document.activeElement) + step]?.focus();
  }
});
