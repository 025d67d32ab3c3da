import { Application } from "@oakserver/oak";
import { expect, test } from "vitest";
import { oakHandler } from "../../src/api/oak.ts";

test("Oak takes and returns the runtime's own Request and Response", async () => {
  const app = new Application().use(async ({ request, response }) => {
    response.body = await request.body.text();
  });
  const response = await oakHandler(app)(new Request("http://localhost/", { method: "POST", body: "echo" }));
  expect(response).toBeInstanceOf(Response);
  expect(await response.text()).toBe("echo");
});
