import assert from "node:assert/strict";
import { test } from "node:test";
import { replacePage, UrlHistory } from "../../frontend/transport/history.ts";
import { TextStore } from "../../frontend/transport/storage.ts";
import { installBrowser } from "./browser.ts";

function openHistory(ownsPage = true) {
  const browser = installBrowser("#a");
  const history = new UrlHistory(ownsPage, new TextStore("sessionStorage"));
  const moveBy = (offset: number) => {
    browser.moveBy(offset);
    history.recordMove();
  };
  return { browser, history, moveBy, firstEvent: history.takeOpenEvent() };
}

test("the location opens once", () => {
  const { history, firstEvent } = openHistory();
  assert.deepEqual(firstEvent, { kind: "open_url", value: "#a" });
  assert.equal(history.takeOpenEvent(), undefined);
});

test("an edit replaces the entry and a navigation adds one", () => {
  const { browser, history } = openHistory();
  history.addEntries([{ url: "#a2", isNew: false }]);
  assert.deepEqual(browser.listUrls(), ["#a"]);
  history.addEntries([{ url: "#b", isNew: true }]);
  assert.deepEqual(browser.listUrls(), ["#a2", "#b"]);
});

test("Forward restores an edit that was answered after Back", () => {
  const { browser, history, moveBy } = openHistory();
  history.addEntries([{ url: "#b", isNew: true }]);
  moveBy(-1);
  history.addEntries([{ url: "#b2", isNew: false }]);
  history.writeEntries();
  assert.equal(history.takeOpenEvent()?.value, "#a");
  moveBy(1);
  assert.equal(history.takeOpenEvent()?.value, "#b2");
  assert.deepEqual(browser.listUrls(), ["#a", "#b2"]);
});

test("an embedded board leaves the page's history unchanged", () => {
  const { browser, history } = openHistory(false);
  history.addEntries([{ url: "#b", isNew: true }]);
  assert.deepEqual([browser.listUrls(), history.url], [["#a"], "#b"]);
});

test("a link to another page keeps the world and the language", () => {
  const link = replacePage("?lang=zh-Hant#page=playground&w=abc", "compare");
  assert.equal(link, "?lang=zh-Hant#page=compare&w=abc");
});
