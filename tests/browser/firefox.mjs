// Playwright drives only its own build of Firefox, so this uses Puppeteer. Prints what it saw.
import { readdir, stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import puppeteer from "puppeteer-core";

const [executablePath, url, downloadDirectory] = process.argv.slice(2);
const extraPrefsFirefox = {
  "browser.download.folderList": 2,
  "browser.download.dir": downloadDirectory,
};
const browser = await puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox });
try {
  const page = await browser.newPage();
  await page.setViewport({ width: 1366, height: 768 });
  const waitForBoard = (text) =>
    page.waitForSelector(`[data-busy=false] [data-pending="0"][aria-label*="${text}"]`);
  const readBoard = () => page.$eval("[data-testid=board]", (node) => node.ariaLabel);

  await page.goto(url);
  const point = await (await waitForBoard("1 by 4")).evaluate((canvas) => {
    const [x, y, size] = canvas.dataset.grid.split(",").map(Number);
    const { left, top } = canvas.getBoundingClientRect();
    return [left + x + size / 2, top + y + size / 2];
  });
  await page.mouse.click(...point);
  await waitForBoard("hole");
  const painted = await readBoard();

  await page.keyboard.press("Home");
  await page.keyboard.press("PageDown");
  await waitForBoard("Sweep 1.");
  await sleep(400);
  await page.select("[data-testid=world]", "cliff");
  await waitForBoard("4 by 12");
  await page.evaluate(() => history.back());
  await waitForBoard("1 by 4");
  const restored = await readBoard();

  await page.click("[data-testid=open-share]");
  await page.locator("[data-testid=more-formats]").click();
  await page.locator("[data-testid=video]").click();
  let videoSize = 0;
  for (let attempt = 0; attempt < 100 && !videoSize; attempt++) {
    await sleep(200);
    const name = (await readdir(downloadDirectory)).find((file) => file.endsWith(".webm"));
    if (name) videoSize = (await stat(`${downloadDirectory}/${name}`)).size;
  }
  console.log(JSON.stringify({ painted, restored, videoSize }));
} finally {
  await browser.close();
}
