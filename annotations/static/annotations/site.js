// Conveniences for researchers' pages: copy buttons, and a dashboard that keeps itself current.

function showCopyButtons() {
  for (const button of document.querySelectorAll(".copy button")) button.hidden = !navigator.clipboard;
}

document.addEventListener("click", async (event) => {
  const box = event.target.closest(".copy");
  box?.querySelector("input").select();
  if (!box || !event.target.matches("button")) return;
  await navigator.clipboard.writeText(box.querySelector("input").value);
  event.target.textContent = "Copied";
});

async function refresh() {
  const live = document.querySelector("[data-live]");
  // Replacing what someone is using would take the focus from them.
  if (!document.hidden && !live.contains(document.activeElement)) {
    const html = await fetch(location.href).then((response) => response.text(), () => "");
    const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("[data-live]");
    if (fresh && fresh.textContent !== live.textContent) live.replaceWith(fresh);
    showCopyButtons();
  }
  refreshLater();
}

function refreshLater() {
  const seconds = document.querySelector("[data-live]")?.dataset.live;
  if (seconds) setTimeout(refresh, seconds * 1000);
}

showCopyButtons();
refreshLater();
