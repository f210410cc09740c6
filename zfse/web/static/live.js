// Keeps the status page up to date.
const SECONDS = 2;

async function refresh() {
  const response = await fetch(location.href);
  if (!response.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("live");
  const shown = document.getElementById("live");
  const inUse = shown.contains(document.activeElement) || !getSelection().isCollapsed;
  if (!inUse && fresh.innerHTML !== shown.innerHTML) shown.replaceWith(fresh);
}

while (true) {
  await new Promise((resume) => setTimeout(resume, SECONDS * 1000));
  if (!document.hidden) await refresh().catch(() => {}); // The server may be restarting.
}
