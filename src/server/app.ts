/** The HTTP service: the same Hono app in a Worker, under `edgetok serve`, or mounted in another. */
import type { Context, MiddlewareHandler } from "hono";
import { cors } from "hono/cors";
import { Hono } from "hono/tiny";
import { admit } from "./access.ts";
import { linger, readFields } from "./body.ts";
import { describeFailure, type Failure, ServiceError } from "./errors.ts";
import { type Call, ModelCache } from "./models/cache.ts";
import { openApiDocument } from "./openapi.ts";
import { CONTENT_SECURITY_POLICY, PAGE } from "./playground/page.ts";
import { replyResponse, writeReply } from "./reply.ts";
import { DECODE_STREAM_PATH, decodeStream } from "./routes/decode_stream.ts";
import { ROUTES } from "./routes/mod.ts";
import { listModels } from "./routes/models.ts";
import { perform } from "./routes/route.ts";
import { type AppOptions, type Env, readSettings, type Settings } from "./settings.ts";

const NO_ENV: Env = {};

/**
 * Makes the app. Mounted with `route`, it leaves the rest of its host alone.
 *
 * ```ts ignore
 * export default new Hono().route("/tokens", createApp({ allowAnonymous: true }));
 * ```
 */
export function createApp(options: AppOptions = {}): Hono {
  return appOver(new ModelCache(), options);
}

/** The app over a cache that others may use too. */
export function appOver(models: ModelCache, options: AppOptions): Hono {
  // Cloudflare keeps an isolate running when only a secret changes, so settings last only as long as their `env`.
  const known = new WeakMap<Env, Settings>();
  function settingsOf(context: Context): Settings {
    const env: Env = context.env ?? NO_ENV;
    if (!known.has(env)) known.set(env, readSettings(env, options));
    return known.get(env)!;
  }

  /** Puts CORS, access, errors and the log around a handler. */
  function guarded(route: string, handle: Handler, errorBody = plainError): MiddlewareHandler {
    return async (context) => {
      let call: Call;
      try {
        call = { ...settingsOf(context), keepAlive: keepAlive(context), entry: { event: "request", route } };
      } catch (error) {
        return errorResponse(describeFailure(error), errorBody);
      }
      const respond = () => answer(context.req.raw, call, handle, errorBody);
      if (call.corsOrigins.length === 0) return context.req.method === "OPTIONS" ? context.body(null, 204) : respond();
      const origin = call.corsOrigins.includes("*") ? "*" : [...call.corsOrigins];
      const withCors = cors({ origin, allowMethods: ["GET", "POST"], exposeHeaders: ["Retry-After"], maxAge: 86_400 });
      return await withCors(context, async () => void (context.res = await respond())) ?? context.res;
    };
  }

  const app = new Hono();
  const add = (method: string, path: string, handle: Handler, errorBody?: ErrorBody) =>
    app.on([method, "OPTIONS"], path, guarded(path, handle, errorBody));

  for (const route of ROUTES) {
    add("POST", route.path, async (request, call) => {
      const write = (reply: object) => writeReply(reply, call.limits.maxReplyBytes);
      return replyResponse(await perform(route, await readFields(request, route, call), models, call, write));
    }, route.errorBody);
  }
  add("POST", DECODE_STREAM_PATH, (request, call) => decodeStream(request, models, call));
  add("GET", "/v1/models", async (_, call) => Response.json(await listModels(models, call)));

  let document: object | undefined;
  app.get("/openapi.json", (context) => context.json(document ??= openApiDocument()));
  app.get("/health", (context) => context.json({ status: "ok" }));
  app.get("/", (context) =>
    context.html(PAGE, 200, {
      "content-security-policy": CONTENT_SECURITY_POLICY,
      "referrer-policy": "no-referrer",
      "x-content-type-options": "nosniff",
    }));
  app.notFound(({ req }) => {
    const other = app.routes.find(({ path }) => path === req.path);
    const message = other ? `${other.path} takes ${other.method}` : "No such route; /openapi.json lists them";
    return errorResponse(describeFailure(new ServiceError("not_found", message)), plainError);
  });
  return app;
}

type Handler = (request: Request, call: Call) => Promise<Response>;
type ErrorBody = (failure: Failure) => object;

async function answer(request: Request, call: Call, handle: Handler, errorBody: ErrorBody): Promise<Response> {
  let response: Response;
  try {
    await admit(request.headers, call);
    response = await handle(request, call);
  } catch (error) {
    const failure = describeFailure(error);
    call.entry.code = failure.code;
    // Only the frames: an error's message may quote the caller's text.
    if (failure.status === 500) call.entry.stack = framesOf(error);
    response = errorResponse(failure, errorBody);
    await linger(request);
  }
  call.entry.status = response.status;
  call.log(call.entry);
  return response;
}

function framesOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return error.stack?.replace(error.message, "");
}

function plainError({ code, message }: Failure): object {
  return { error: { code, message } };
}

function errorResponse(failure: Failure, errorBody: ErrorBody): Response {
  const response = Response.json(errorBody(failure), { status: failure.status });
  if (failure.status === 401) response.headers.set("www-authenticate", "Bearer");
  // The shorter of the two periods that Cloudflare's rate limiter has.
  if (failure.status === 429) response.headers.set("retry-after", "10");
  if (failure.status === 503) response.headers.set("retry-after", "1");
  return response;
}

function keepAlive(context: Context): Call["keepAlive"] {
  return (promise) => {
    try {
      context.executionCtx.waitUntil(promise);
    } catch {
      // Only Workers have an execution context. Elsewhere a promise outlives its request anyway.
    }
  };
}
