// Keeps #live up to date. It is changed in place, so the focus and whatever is being typed stay.
const SECONDS = 1.5;

const live = document.getElementById("live");

async function refresh() {
  const response = await fetch(live.dataset.source, { signal: AbortSignal.timeout(20_000) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  update(live, page.getElementById("live"));
}

function update(shown, fresh) {
  if (shown.isEqualNode(fresh) || ["INPUT", "TEXTAREA"].includes(shown.nodeName)) return;
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    shown.data = fresh.data;
    return;
  }
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open") continue; // That is the reader's doing.
    if (fresh.hasAttribute(name)) shown.setAttribute(name, fresh.getAttribute(name));
    else shown.removeAttribute(name);
  }
  updateChildren(shown, fresh);
}

// No node is moved, since that would take its focus. Ids tell like nodes apart.
function updateChildren(shown, fresh) {
  const rest = [...shown.childNodes];
  for (const wanted of [...fresh.childNodes]) {
    const isText = wanted.nodeType === Node.TEXT_NODE;
    const at = (isText ? rest.slice(0, 1) : rest).findIndex((node) => key(node) === key(wanted));
    if (at < 0) {
      shown.insertBefore(wanted, rest[0] ?? null);
      continue;
    }
    for (const gone of rest.splice(0, at)) gone.remove();
    update(rest.shift(), wanted);
  }
  for (const gone of rest) gone.remove();
}

function key(node) {
  return `${node.nodeName} ${node.id} ${node.name}`;
}

let took = 0;
while (true) {
  // An answer that is slow to make is asked for less often.
  await new Promise((resume) => setTimeout(resume, Math.min(Math.max(SECONDS * 1000, 5 * took), 20_000)));
  if (document.hidden) continue;
  const asked = performance.now();
  const answered = await refresh().then(() => true, () => false);
  took = performance.now() - asked;
  document.getElementById("offline").hidden = answered;
}
