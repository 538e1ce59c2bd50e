// Plays the level in the picture's place, without saving it. The play page runs in a frame.

import { api, errorMessage } from "../lib/api.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/preact.js";
import { leaveHeldRoom } from "../lib/seats.js";

/** @import { LevelSession } from "./level-session.js" */

export const PLAY_KEY = "F5";

/**
 * @param {LevelSession} session
 * @returns {{link: string, toggle: () => Promise<void>}} The link is empty while nothing is played.
 */
export function useTrial(session) {
  const [link, setLink] = useState("");
  const state = useRef({ isBusy: false, isPlaying: false, left: Promise.resolve() }).current;
  const stop = () => {
    if (state.isPlaying) state.left = leaveHeldRoom();
    state.isPlaying = false;
    setLink("");
  };
  const toggle = async () => {
    if (state.isPlaying || state.isBusy) return stop();
    state.isBusy = true;
    try {
      const { pack, options } = await api("POST api/packs/{game}/trial", session.call());
      await state.left;
      const query = new URLSearchParams({ game: session.source.game, pack });
      for (const [name, value] of Object.entries(options)) query.set(`option.${name}`, value);
      state.isPlaying = true;
      setLink(`play?${query}`);
    } catch (error) {
      session.refusal = errorMessage(error);
      session.onUpdate();
    }
    state.isBusy = false;
  };
  useLayoutEffect(() => {
    const onKeyDown = onPlayKey(toggle);
    addEventListener("keydown", onKeyDown);
    return () => {
      removeEventListener("keydown", onKeyDown);
      stop();
    };
  }, []);
  return { link, toggle };
}

/** @param {{link: string, onStop: () => void}} props */
export function TrialFrame({ link, onStop }) {
  useLayoutEffect(() => {
    const focused = document.activeElement?.shadowRoot?.activeElement ?? document.activeElement;
    // The picture is shown again only after this frame has gone.
    return () => queueMicrotask(() => focused instanceof HTMLElement && focused.focus());
  }, []);
  const onLoad = (/** @type {{currentTarget: HTMLIFrameElement}} */ { currentTarget }) => {
    const frame = currentTarget.contentWindow;
    // The game's menu leads to the lobby, which here means back to the picture.
    if (frame?.location.pathname === new URL(document.baseURI).pathname) return onStop();
    frame?.addEventListener("keydown", onPlayKey(onStop), true);
    frame?.focus();
  };
  return html`<iframe class="trial" title="Your level" src=${link} onLoad=${onLoad} />`;
}

/**
 * @param {() => void} action
 * @returns {(event: KeyboardEvent) => void}
 */
function onPlayKey(action) {
  return (event) => {
    if (event.key !== PLAY_KEY || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (!event.repeat && !document.querySelector("dialog[open]")) action();
  };
}
