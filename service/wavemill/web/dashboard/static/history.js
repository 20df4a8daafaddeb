// A browser may keep a page that was left, whatever its headers say, and show it on Back without asking the server.
// By then the token may be revoked. So a page that is kept is emptied, and loads again when it is shown.
"use strict";

addEventListener("pagehide", ({ persisted }) => {
  if (!persisted) return;
  document.body.style.height = `${document.body.offsetHeight}px`; // Keeps the place that was scrolled to.
  document.body.replaceChildren();
});

addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  document.title = "Wavemill";
  location.reload();
});
