import { APICallError, RetryError } from "ai";

/** The status that a provider answered with, if that is why a call of the AI SDK failed. */
export function httpStatusOf(error: unknown): number | undefined {
  const last = RetryError.isInstance(error) ? error.lastError : error;
  return APICallError.isInstance(last) ? last.statusCode : undefined;
}
