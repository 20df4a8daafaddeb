// Keeps the part of a page with the id "live" fresh. Once the server stops asking for that, the whole page loads again.
"use strict";

async function refresh() {
  const live = document.getElementById("live");
  const answer = document.hidden ? null : await fetch(live.dataset.poll).catch(() => null);
  if (answer && answer.status < 500) {
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").getElementById("live");
    if (!fresh?.dataset.poll) return location.reload();
    const isInUse = live.contains(document.activeElement) || getSelection().containsNode(live, true);
    if (!isInUse && !fresh.isEqualNode(live)) live.replaceWith(fresh);
  }
  schedule();
}

function schedule() {
  const live = document.getElementById("live");
  if (live?.dataset.poll) setTimeout(refresh, 1000 * live.dataset.seconds);
}

schedule();
