/** Turns any failure into a status, a stable code and a message that a caller can act on. */
import { EdgetokError, type ErrorCode } from "../format/errors.ts";

const SERVICE_STATUS = {
  invalid_json: 400,
  invalid_request: 400,
  too_deep: 400,
  unauthorized: 401,
  no_keys: 401,
  not_found: 404,
  body_too_large: 413,
  batch_too_large: 413,
  too_many_values: 413,
  reply_too_large: 413,
  rate_limited: 429,
  misconfigured: 503,
  model_unavailable: 503,
} as const;

/** The library's other codes all mean that the request cannot be met as it stands: 400. */
const LIBRARY_STATUS: Partial<Record<ErrorCode, 404 | 413>> = {
  unknown_model: 404,
  run_too_long: 413,
  too_many_tokens: 413,
  template_limit: 413,
};

/** A refusal by the service, as opposed to one by the library. */
export class ServiceError extends Error {
  override readonly name = "ServiceError";
  readonly code: keyof typeof SERVICE_STATUS;

  constructor(code: keyof typeof SERVICE_STATUS, message: string) {
    super(message);
    this.code = code;
  }
}

/** A failure as callers see it. */
export interface Failure {
  status: number;
  code: string;
  message: string;
}

/** Describes `error`. Nothing of an unexpected one is passed on. */
export function describeFailure(error: unknown): Failure {
  if (error instanceof ServiceError) {
    return { status: SERVICE_STATUS[error.code], code: error.code, message: error.message };
  }
  if (error instanceof EdgetokError) {
    return { status: LIBRARY_STATUS[error.code] ?? 400, code: error.code, message: error.message };
  }
  return { status: 500, code: "internal_error", message: "The server failed in an unexpected way" };
}

/** Quotes a name that a caller sent, cut so that a message stays short. */
export function quote(name: unknown): string {
  const text = String(name);
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}
