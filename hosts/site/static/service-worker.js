// Keeps the site for use offline. Only the pages change in place; other URLs name their content.
const URLS = $SETTINGS.map((url) => new URL(url, location.href).href);
const CACHE_NAME = `gridsweep ${self.registration.scope}`; // several courses may share a host
const PAGE_TIMEOUT_MS = 3000;

async function storeFiles() {
  const cache = await caches.open(CACHE_NAME);
  const stored = new Set((await cache.keys()).map((request) => request.url));
  const needed = URLS.filter((url) => url.endsWith("/") || !stored.has(url));
  const getOptions = (url) => (url.endsWith("/") ? { cache: "no-cache" } : {});
  await cache.addAll(needed.map((url) => new Request(url, getOptions(url))));
  await self.skipWaiting();
}

async function deleteOldFiles() {
  const cache = await caches.open(CACHE_NAME);
  const old = (await cache.keys()).filter((request) => !URLS.includes(request.url));
  await Promise.all(old.map((request) => cache.delete(request)));
}

async function fetchFile(request) {
  const { origin, pathname, search } = new URL(request.url);
  const url = origin + pathname.replace(/index\.html$/, "");
  if (URLS.includes(`${url}/`)) return Response.redirect(`${url}/${search}`);
  const stored = await caches.match(url, { cacheName: CACHE_NAME, ignoreVary: true });
  if (!stored) return fetch(request);
  if (!url.endsWith("/")) return stored;
  const options = { cache: "no-cache", signal: AbortSignal.timeout(PAGE_TIMEOUT_MS) };
  const fresh = await fetch(url, options).catch(() => undefined);
  return fresh?.ok && !fresh.redirected ? fresh : stored;
}

self.oninstall = (event) => event.waitUntil(storeFiles());
self.onactivate = (event) => event.waitUntil(deleteOldFiles());
self.onfetch = (event) => event.respondWith(fetchFile(event.request));
