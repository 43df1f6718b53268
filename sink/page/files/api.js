// The sink's public HTTP API.
import { query } from "./address.js";

/** Who is logged in: the answer of /v1/me, or empty. */
export const session = {};

const ROLES = ["teller", "auditor", "administrator"];

export function may(role) {
  return ROLES.indexOf(session.role) >= ROLES.indexOf(role);
}

export class ApiError extends Error {
  /** `status` is 0 if the sink could not be reached. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** For links and images, which the cookie covers. */
export function url(path, parameters) {
  return `v1/${path}${query(parameters)}`;
}

/** Resolves to {response, summary}, or rejects with an ApiError. */
export async function request(path, parameters, options) {
  const response = await fetch(url(path, parameters), options).catch((error) => {
    throw new ApiError(0, error.message);
  });
  if (response.status === 401 && session.user) dispatchEvent(new Event("session-ended"));
  if (!response.ok) {
    const explanation = await response.json().catch(() => ({}));
    throw new ApiError(response.status, explanation.error ?? response.statusText);
  }
  return { response, summary: JSON.parse(response.headers.get("Notetrail-Summary") ?? "{}") };
}

function posting(body) {
  const isRaw = body === undefined || body instanceof Blob || typeof body === "string";
  return {
    method: "POST",
    headers: { "Notetrail-CSRF": session.csrf ?? "none", "Content-Type": "application/octet-stream" },
    body: isRaw ? body : JSON.stringify(body),
  };
}

async function rowsOf({ response, summary }) {
  const lines = (await response.text()).split("\n").filter(Boolean);
  return { rows: lines.map((line) => JSON.parse(line)), summary };
}

export async function get(path, parameters) {
  return (await request(path, parameters)).response.json();
}

/** `body` is an object to send as JSON, or a file or text to send as it is. */
export async function post(path, parameters, body) {
  return (await request(path, parameters, posting(body))).response.json();
}

/** These two resolve to {rows, summary}. */
export async function list(path, parameters) {
  return rowsOf(await request(path, parameters));
}

export async function postForList(path, parameters, body) {
  return rowsOf(await request(path, parameters, posting(body)));
}
