// The server's time. It decides what is late, and a student's own clock may be wrong.

import { useLayoutEffect, useState } from "../preact.js";

const TICK_MS = 5000;

let aheadMs = 0;

/** @returns {Promise<number>} Seconds since 1970, by this machine's clock if the server is away. */
export async function askServerTime() {
  const answer = await fetch("work", { method: "HEAD", cache: "no-store" }).catch(() => undefined);
  const told = Date.parse(answer?.headers.get("Date") ?? "");
  if (told) aheadMs = told - Date.now();
  return serverTime();
}

function serverTime() {
  return Math.floor((Date.now() + aheadMs) / 1000);
}

/** @returns {number} Seconds since 1970. The component is rendered again as they pass. */
export function useServerTime() {
  const [now, setNow] = useState(serverTime);
  useLayoutEffect(() => {
    askServerTime().then(setNow);
    const timer = setInterval(() => setNow(serverTime()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return now;
}
