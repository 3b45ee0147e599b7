/** Calls to the server. */

/** @typedef {"offline" | "signed-out"} Trouble */
/** @typedef {{status: number, data: any}} Reply */
/** @typedef {{title: string, tasksUrl: string, workUrl: string, adjudicationUrl: string}} Addresses */

const TIMEOUT_MS = 15000;
const LOCATE_URL = document.body.dataset.unsentWorkUrl;

/** The server did not take a request, and may take it later. */
export class Unreachable extends Error {
  /** @param {Trouble} reason */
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
 * @param {"GET" | "POST" | "PUT"} method
 * @param {string} url
 * @param {object} [body]
 * @returns {Promise<Reply>}
 */
async function request(method, url, body) {
  let status = 0;
  try {
    const response = await fetch(url, {
      method,
      headers: { Accept: "application/json", "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    status = response.status;
    if ([200, 400, 404, 409].includes(status)) return { status, data: await response.json() };
  } catch {
    throw new Unreachable("offline");
  }
  throw new Unreachable([401, 403].includes(status) ? "signed-out" : "offline");
}

/** One person's calls about one campaign. */
export class Connection {
  /** @param {string} name `outbox:<the campaign's key>:<the person's id>:<whether they adjudicate>` */
  constructor(name) {
    const [, campaignKey, person, adjudicating] = name.split(":");
    this.name = name;
    this.campaignKey = campaignKey;
    this.person = person;
    this.adjudicating = adjudicating === "True";
  }

  /**
   * The campaign's addresses, or null if the person has no such campaign any more.
   * @returns {Promise<Addresses | null>}
   */
  async locate() {
    const { status, data } = await request("GET", `${LOCATE_URL}?campaign=${this.campaignKey}`);
    if (status !== 200) throw new Unreachable("offline");
    if (String(data.person) !== this.person) throw new Unreachable("signed-out");
    return data.campaign;
  }

  /**
   * Gives the reply to a request that the server accepted, or refused (400, 404 and 409).
   * @param {"GET" | "POST" | "PUT"} method
   * @param {string} url
   * @param {object} [body]
   */
  async call(method, url, body) {
    const reply = await request(method, url, body);
    // Nothing is found either when somebody else has signed in on this browser. Then `locate` throws.
    if (reply.status === 404) await this.locate();
    return reply;
  }
}

/**
 * Repeat a call until the server answers it.
 * @template T
 * @param {() => Promise<T>} attempt
 * @param {(trouble: Trouble | null) => void} report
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
