// What the browser remembers. Machines in a lab are shared, so whatever belongs to a named
// student or the instructor lasts only for its tab.

/**
 * @typedef {object} Kept
 * @property {() => string} get Empty if there is none.
 * @property {(value: string) => void} set Empty forgets it.
 */

/**
 * @param {"localStorage" | "sessionStorage"} place
 * @param {string} name
 * @returns {Kept}
 */
export function kept(place, name) {
  // Servers under different sub-paths of one host share its storage.
  const key = `labcade${new URL(document.baseURI).pathname}${name}`;
  let withoutStorage = "";
  return {
    get() {
      try {
        return window[place].getItem(key) ?? withoutStorage;
      } catch {
        return withoutStorage;
      }
    },
    set(value) {
      try {
        if (value) window[place].setItem(key, value);
        else window[place].removeItem(key);
      } catch {
        withoutStorage = value;
      }
    },
  };
}

export const guestName = kept("localStorage", "name");
export const guestSecret = kept("localStorage", "guest");
export const labCode = kept("localStorage", "lab-code");
export const personalCode = kept("sessionStorage", "personal-code");
export const adminToken = kept("sessionStorage", "admin-token");

/** @returns {string} What makes saves and results this player's own; may be empty. */
export function playerSecret() {
  return personalCode.get() || guestSecret.get();
}

/** Keeps the secrets that a link carries after `#`, and takes them out of the address bar. */
function takeFromLink() {
  const carried = new URLSearchParams(location.hash.slice(1));
  const secrets = Object.entries({ code: labCode, player: personalCode, token: adminToken });
  const found = secrets.filter(([name]) => carried.has(name));
  for (const [name, secret] of found) {
    secret.set(carried.get(name) ?? "");
    carried.delete(name);
  }
  const rest = String(carried) ? `#${carried}` : "";
  if (found.length > 0) history.replaceState(null, "", location.pathname + location.search + rest);
  return found.length > 0;
}

takeFromLink();
addEventListener("hashchange", () => takeFromLink() && location.reload());
