/**
 * Names that mean the same vendor or product and that no general rule joins. These tables are model-labelled. Vendors'
 * suffixes ("Inc.", "Software Foundation") need no entry, and nor do renames that the records themselves show.
 */
import type { Alias } from "../../model/mod.ts";

/** Vendors whose products are also filed under the others in the group. */
const SAME_MAKER = [
  "f5, nginx, igor_sysoev",
  "oracle, sun, sun microsystems, mysql, bea, innotek",
  "haxx, curl, daniel_stenberg",
  "redis, redislabs",
  "elastic, elasticsearch",
  "vmware, pivotal, springsource, spring, rabbitmq",
  "broadcom, vmware",
  "adobe, macromedia",
  "hp, hewlett-packard",
  "hpe, hewlett packard enterprise",
  "dell, emc, dell emc",
  "ivanti, pulsesecure, mobileiron",
  "progress, ipswitch, telerik",
  "isc, internet systems consortium",
  "mit, massachusetts institute of technology",
  "ibm, international business machines",
  "amd, advanced micro devices",
  "gnu, free software foundation",
  "git, git-scm",
  "nodejs, joyent, openjs foundation",
  "ruby, ruby-lang, yukihiro_matsumoto",
  "rubyonrails, rails",
  "rust, rust-lang",
  "django, djangoproject",
  "jenkins, jenkins-ci",
  "sudo, todd_miller",
  "putty, simon_tatham",
  "7-zip, igor pavlov",
  "rarlab, win.rar, alexander roshal",
  "notepad++, notepad-plus-plus, don_ho",
  "zoom, zoom video communications, zoom communications",
  "filezilla, tim kosse",
  "winscp, martin prikryl",
  "keepass, dominik reichl",
  "irfanview, irfan skiljan",
  "libreoffice, the document foundation",
  "squid, squid-cache",
  "openbsd, openssh",
  "xmlsoft, libxml2",
  "tukaani, xz",
  "joomla, open source matters",
  "checkpoint, check point software technologies",
  "schneider-electric, schneider",
  "ui, ubnt, ubiquiti",
];

/** Names of one product, as `vendor:product`. */
const SAME_PRODUCT = [
  "apache:http_server, apache:httpd, apache:apache, apache:apache2, apache:apache_httpd",
  "apache:log4j, apache:log4j2",
  "apache:struts, apache:struts2",
  "f5:nginx, f5:nginx_open_source",
  "oracle:mysql, oracle:mysql_server",
  "oracle:vm_virtualbox, oracle:virtualbox",
  "mariadb:mariadb, mariadb:server",
  "linux:linux_kernel, linux:linux",
  "nodejs:node.js, nodejs:node",
  "python:python, python:cpython",
  "isc:bind, isc:bind9",
  "juniper:junos, juniper:junos_os",
  "ivanti:connect_secure, ivanti:pulse_connect_secure",
  "haxx:curl, haxx:libcurl",
  "gnu:glibc, gnu:gnu c library",
  "mit:kerberos_5, mit:krb5",
  "tukaani:xz, tukaani:xz_utils",
  "videolan:vlc_media_player, videolan:vlc",
  "filezilla:filezilla, filezilla:filezilla_client",
  "mongodb:mongodb, mongodb:mongodb_server",
  "mattermost:mattermost, mattermost:mattermost_server",
  "docker:desktop, docker:docker_desktop",
  "foxit:pdf_reader, foxit:reader",
  "microsoft:internet_explorer, microsoft:ie",
  "microsoft:internet_information_services, microsoft:internet_information_server, microsoft:iis",
  "apple:iphone_os, apple:ios",
  "apple:macos, apple:mac_os_x, apple:os_x",
  "vmware:spring_framework, vmware:spring",
  "rubyonrails:rails, rubyonrails:ruby_on_rails",
  "atlassian:confluence, atlassian:confluence_server",
  "atlassian:jira, atlassian:jira_server, atlassian:jira_software",
];

/** What an inventory may call a product, and what the sources do. */
const ALSO_KNOWN_AS = [
  "oracle:java, oracle:java_se, oracle:java_runtime_environment > oracle:jre",
  "oracle:java_se_development_kit, oracle:java_development_kit > oracle:jdk",
  "oracle:jre, oracle:jdk > oracle:java_se",
  "microsoft:edge > microsoft:edge_chromium",
  "microsoft:vs_code > microsoft:visual_studio_code",
  "adobe:reader > adobe:acrobat_reader",
  "adobe:acrobat_reader > adobe:acrobat_reader_dc",
  "adobe:acrobat > adobe:acrobat_dc",
  "apple:iphone_os, apple:ipados > apple:ios_and_ipados",
  "wordpress:wordfence > wordpress:wordfence_security",
  "postgresql:postgres, postgres:postgres > postgresql:postgresql",
  "google:go, go:go, golang:golang > golang:go",
  ":httpd, :apache, :apache2, httpd:httpd, apache2:apache2 > apache:http_server",
  ":openssh > openbsd:openssh",
  ":node > nodejs:node.js",
  "Go:go, Go:golang, Go:std > Go:stdlib",
  "Go:go, Go:golang > Go:toolchain",
];

/** Alpine publishes no index that a build could read for these, and they are in nearly every image. */
const ALPINE_ORIGINS: Record<string, string> = {
  openssl: "libcrypto1.1 libcrypto3 libssl1.1 libssl3",
  busybox: "busybox-binsh busybox-extras ssl_client",
  curl: "libcurl",
  expat: "libexpat",
  gcc: "libgcc libstdc++ libgomp",
  ncurses: "libncursesw ncurses-terminfo ncurses-terminfo-base",
  openssh: "openssh-client-common openssh-client-default openssh-keygen openssh-server-common openssh-sftp-server",
  "util-linux": "libblkid libmount libuuid",
  bzip2: "libbz2",
  "cyrus-sasl": "libsasl",
  openldap: "libldap",
};

const names = (list: string): string[] => list.split(", ");

function alias(name: string, target: string): Alias {
  const [[vendor = "", product = ""], [to_vendor = "", to_product = ""]] = [name.split(":"), target.split(":")];
  return { vendor, product, to_vendor, to_product };
}

/** A scan follows aliases onward, so each member of a group needs only a way to and from the first. */
export const BUILT_IN_ALIASES: Alias[] = [
  ...[...SAME_MAKER, ...SAME_PRODUCT].map(names).flatMap(([first, ...others]) =>
    others.flatMap((other) => [alias(first!, other), alias(other, first!)])
  ),
  ...ALSO_KNOWN_AS.map((line) => line.split(" > ")).flatMap(([from, to]) =>
    names(from!).map((name) => alias(name, to!))
  ),
];

export const BUILT_IN_BINARIES = Object.entries(ALPINE_ORIGINS).flatMap(([source, binaries]) =>
  binaries.split(" ").map((name) => ({ distro: "Alpine", name, source }))
);
