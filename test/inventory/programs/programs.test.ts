import { Buffer } from "node:buffer";
import { describe, expect, test } from "vitest";
import { goProgram, jarOf, namesOf, pom, readFile, readFolder, zip } from "../../support/targets.ts";

const manifest = (text) => ({ "META-INF/MANIFEST.MF": text });

describe("jars", () => {
  test("nested archives are opened, and a damaged one costs only itself", async () => {
    const war = zip({
      ...pom("org.example", "web", "2"),
      "WEB-INF/lib/x.jar": jarOf("x", "1"),
      "WEB-INF/lib/bad.jar": "?",
    });
    const { packages, unread } = await readFolder({ "app-3.0.ear": zip({ "web.war": war }) });
    expect(packages.map(({ purls, locations }) => [...purls, ...locations])).toEqual([
      ["pkg:maven/org.example/x@1", "app-3.0.ear!/web.war!/WEB-INF/lib/x.jar"],
      ["pkg:maven/org.example/web@2", "app-3.0.ear!/web.war"],
      ["pkg:maven/app@3.0", "app-3.0.ear"],
    ]);
    expect(unread).toMatchObject([{ location: "app-3.0.ear!/web.war!/WEB-INF/lib/bad.jar" }]);
  });

  test.each([
    ["spring-beans-5.3.17.jar", {}, ["org.springframework/spring-beans@5.3.17"]],
    ["log4j-1.2-api-2.17.1.jar", {}, ["log4j-1.2-api@2.17.1"]],
    ["guava-31.1-jre.jar", {}, ["guava@31.1-jre"]],
    ["kafka_2.13-3.4.0.jar", {}, ["org.apache.kafka/kafka_2.13@3.4.0"]],
    ["bcprov-jdk15on-1.70.jar", {}, ["org.bouncycastle/bcprov-jdk15on@1.70"]],
    ["json-20231013.jar", {}, ["json@20231013"]],
    [".m2/repository/com/acme/lib/1.0/lib-1.0.jar", {}, ["com.acme/lib@1.0"]],
    ["tool.jar", manifest("Implementation-Version: 4.\r\n 5.6\r\n"), ["tool@4.5.6"]],
    ["catalina.jar", manifest("Implementation-Title: Apache Tomcat\nImplementation-Version: 9.0.30"), [
      "org.apache.tomcat/tomcat-catalina@9.0.30",
    ]],
    ["git.hpi", manifest("Group-Id: org.jenkins-ci.plugins\nShort-Name: git\nPlugin-Version: 4.1"), [
      "org.jenkins-ci.plugins/git@4.1",
    ]],
    ["unknown.jar", {}, ["unknown"]],
    ["renamed.jar", pom("a", "b", "1.0"), ["a/b@1.0"]],
    ["shaded-2.0.jar", pom("a", "b", "1.0"), ["shaded@2.0", "a/b@1.0"]],
    ["fat-1.0.jar", { "x/org/apache/logging/log4j/core/lookup/JndiLookup.class": "" }, [
      "fat@1.0",
      "org.apache.logging.log4j/log4j-core",
    ]],
  ])("%s with %j is %j", async (path, files, expected) => {
    const { packages } = await readFolder({ [path]: zip({ "A.class": "", ...files }) });
    expect(packages.flatMap(({ purls }) => purls)).toEqual(expected.map((name) => `pkg:maven/${name}`));
  });

  test("a jar is read after a launch script, under any name, and unpacked", async () => {
    const launched = Buffer.concat([Buffer.from("#!/bin/sh\nexit\n"), jarOf("x", "1")]);
    for (
      const reading of [
        readFile(launched, "x.jar"),
        readFile(jarOf("x", "1")),
        readFolder(pom("org.example", "x", "1")),
      ]
    ) {
      expect(namesOf(await reading)).toEqual(["org.example:x@1"]);
    }
  });

  test("endless nesting and bombs are refused", async () => {
    const deep = Array(9).fill(0).reduce((inner) => zip({ "x.jar": inner }), jarOf("x", "1"));
    await expect(readFile(deep, "x.jar")).rejects.toThrow(/more than 8 deep/);
    const inner = zip(manifest(Buffer.alloc(4 << 20)));
    const wide = zip(Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`${index}.jar`, inner])));
    await expect(readFile(wide, "x.jar")).rejects.toThrow(/over 300 times/);
  });
});

describe("Go programs", () => {
  const LINES = [
    "path\texample.com/app/cmd",
    "mod\texample.com/app\t(devel)\t",
    "dep\tgolang.org/x/net\tv0.1.0\th1:x",
    "dep\texample.com/old\tv1.0.0",
    "=>\texample.com/Fork\tv1.0.1\th1:x",
    "dep\texample.com/local\tv0.0.0",
    "=>\t../local\t(devel)\t",
    'build\t-ldflags="-s -X main.version=2.3.4"',
  ];

  test.each([false, true])("modules, replacements and the standard library are listed (old: %s)", async (isOld) => {
    const program = goProgram("go1.21.3 X:boringcrypto", LINES, { isOld, size: 300_000 });
    expect(namesOf(await readFolder({ "bin/app": program }))).toEqual([
      "example.com/Fork@v1.0.1",
      "example.com/app@v2.3.4",
      "example.com/local@",
      "golang.org/x/net@v0.1.0",
      "stdlib@1.21.3",
    ]);
  });

  test("another program is passed over in a folder, and refused alone", async () => {
    const program = goProgram("", [], { size: 300_000 }).fill(0, 128);
    expect(await readFolder({ program })).toMatchObject({ packages: [], unread: [] });
    await expect(readFile(program)).rejects.toThrow(/not one written in Go/);
  });
});
