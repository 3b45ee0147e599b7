/** Calls to the server. */

const TIMEOUT_MS = 15000;

/** The server did not take a request, and may take it later. */
export class Unreachable extends Error {
  /** @param {"offline" | "signed-out"} reason */
  constructor(reason) {
    super(reason);
    this.reason = reason;
  }
}

/** Read at each call, since signing in again in another tab replaces it. */
function csrfToken() {
  return /(?:^|; )workbench_csrf=([^;]*)/.exec(document.cookie)?.[1] ?? "";
}

/**
 * Gives the reply to a request that the server accepted, or refused for good (400 and 409).
 * @param {"GET" | "POST" | "PUT"} method
 * @param {string} url
 * @param {object} [body]
 * @returns {Promise<{status: number, data: any}>}
 */
export async function call(method, url, body) {
  let status = 0;
  try {
    const response = await fetch(url, {
      method,
      headers: { Accept: "application/json", "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    status = response.status;
    if ([200, 400, 409].includes(status)) return { status, data: await response.json() };
  } catch {
    throw new Unreachable("offline");
  }
  // A task is not found when somebody else has signed in on this browser.
  throw new Unreachable([401, 403, 404].includes(status) ? "signed-out" : "offline");
}

/**
 * Repeat a call until the server answers it.
 * @template T
 * @param {() => Promise<T>} attempt
 * @param {(reason: "offline" | "signed-out" | null) => void} report
 * @returns {Promise<T>}
 */
export async function persist(attempt, report) {
  for (let delay = 250; ; delay = Math.min(2 * delay, 3000)) {
    try {
      const result = await attempt();
      report(null);
      return result;
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      report(error.reason);
      await new Promise((resolve) => setTimeout(resolve, delay));
    }
  }
}
