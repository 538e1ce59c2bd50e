// Fills the projector's screen and keeps it awake, or says that it cannot.

import { html, useLayoutEffect, useState } from "../lib/preact.js";

const fillScreen = () => document.documentElement.requestFullscreen();

/** Its words go once the wall fills the screen, by when they have been read. */
export function ProjectorControls() {
  const [isRefused, setIsRefused] = useState(false);
  useLayoutEffect(() => {
    const stayAwake = () => {
      if (document.hidden) return;
      navigator.wakeLock?.request().then(
        () => setIsRefused(false),
        () => setIsRefused(true),
      );
    };
    stayAwake();
    document.addEventListener("visibilitychange", stayAwake);
    addEventListener("dblclick", fillScreen);
  }, []);
  const cause = isSecureContext ? "in this browser" : "over plain HTTP";
  const warning = `The wall cannot keep the screen awake ${cause}. Switch off this machine's sleep.`;
  return html`
    <div id="projector">
      ${(isRefused || !navigator.wakeLock) && html`<p role="note">${warning}</p>`}
      <button class="small" onClick=${fillScreen}>Full screen</button>
    </div>`;
}
