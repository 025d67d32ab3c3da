/** The console in real Chromium. Set REDOUBT_SCREENSHOTS to a folder to keep pictures of every page. */
import { Buffer } from "node:buffer";
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import axe from "axe-core";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";

export const MARKUP = `<img src=x onerror="document.title='hit'"><script>document.title='hit'</script><i>&amp;`;
export const LISTEN = ["--listen", "127.0.0.1:0"];

const [WIDE, NARROW] = [{ width: 1280, height: 900 }, { width: 800, height: 900 }];

let browser: Browser;
let problems: string[] = [];

beforeAll(async () => {
  const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-background-networking", "--disable-quic"] });
});

afterAll(() => browser?.close());

afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  const noted = problems;
  problems = [];
  expect(noted).toEqual([]);
});

/** Opens the console, noting any script error, policy violation or request to another origin. */
export async function open(url: string): Promise<Page> {
  // The test's own CA is in no browser's store.
  const page = await browser.newPage({ viewport: WIDE, ignoreHTTPSErrors: true });
  page.setDefaultTimeout(10_000);
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => /Content.Security|Trusted/i.test(message.text()) && problems.push(message.text()));
  page.on("request", (request) => !request.url().includes(url) && problems.push(request.url()));
  await page.clock.install();
  await page.goto(url);
  return page;
}

export async function signIn(url: string, key: string, hash = ""): Promise<Page> {
  const page = await open(url);
  await go(page, hash);
  await page.getByLabel("API key").fill(key);
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  return page;
}

export const go = (page: Page, hash: string) => page.evaluate((hash) => void (location.hash = `#/${hash}`), hash);
export const follow = (page: Page, name: string | RegExp) =>
  page.getByRole("link", { name, exact: true }).first().click();
export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).first().click();
export const textOf = (page: Page) => page.locator("body").innerText();

export async function enter(page: Page, label: string, text: string) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

/** With a `name`, the page is also checked for access and for markup from data: wide in light, and narrow in dark. */
export async function sees(page: Page, text: string | RegExp, name?: string) {
  await expect.poll(() => textOf(page), { timeout: 10_000 }).toMatch(text);
  if (!name) return;
  await expect.poll(() => page.locator(".waiting").count()).toBe(0);
  if (!await page.evaluate("'axe' in window")) await page.evaluate(axe.source);
  for (const [colorScheme, size] of [["dark", NARROW], ["light", WIDE]] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(size);
    const faults = await page.evaluate(async (runOnly) => {
      const { violations } = await globalThis.axe.run({ runOnly, preload: false, resultTypes: ["violations"] });
      return [
        ...violations.filter(({ impact }) => ["serious", "critical"].includes(impact))
          .map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        ...[...document.querySelectorAll("body :is(img[src=x], script, i, [href^=javascript])")].map((e) =>
          e.outerHTML
        ),
        ...document.documentElement.scrollWidth > innerWidth ? ["The page scrolls sideways."] : [],
      ];
    }, colorScheme === "dark" ? ["color-contrast", "link-in-text-block"] : undefined);
    problems.push(...faults.map((fault) => `${name}, ${colorScheme}: ${fault}`));
    const folder = process.env.REDOUBT_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}.${colorScheme}.png`), fullPage: true });
  }
}

export async function tabTo(page: Page, name: string) {
  const focused = () =>
    page.evaluate(() => {
      const element = document.activeElement as HTMLInputElement;
      return element.ariaLabel ?? (element.labels?.[0]?.firstChild ?? element).textContent!.trim();
    });
  for (let presses = 0; presses < 80 && await focused() !== name; presses++) await page.keyboard.press("Tab");
  expect(await focused()).toBe(name);
}

export function choose(page: Page, files: Record<string, string | Buffer>) {
  return page.locator("input[type=file]").setInputFiles(
    Object.entries(files).map(([name, content]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) })),
  );
}

export async function download(page: Page, button: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return readFileSync(await file.path(), "utf8");
}
