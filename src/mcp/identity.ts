import { readManifest } from "../platform/manifest.js";

const { name, version } = readManifest();

/** How we introduce ourselves, to clients and to upstream servers. */
export const IDENTITY: { name: string; version: string } = { name, version };

/** The largest message on standard input or output. An image may well be larger than the SDK's own limit. */
export const MESSAGE_BYTES = 64 * 1024 * 1024;
