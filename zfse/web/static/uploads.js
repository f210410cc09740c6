// Refuses a file that is too large before it is sent.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.limit) return;
  const tooLarge = target.files[0]?.size > Number(target.dataset.limit);
  target.setCustomValidity(tooLarge ? `An upload may hold at most ${target.dataset.limitInWords} here.` : "");
  if (tooLarge) target.reportValidity();
});
