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
  "citrix, cloud software group, netscaler",
  "zimbra, synacor",
  "zohocorp, zoho, manageengine",
  "google, android",
  "vmware, vmware tanzu, omnissa",
  "hpe, arubanetworks, aruba",
  "fortra, helpsystems",
  "rockwellautomation, rockwell, allen-bradley",
  "facebook, meta, meta platforms, whatsapp",
  "php, php group",
  "grafana, grafana labs",
  "dnnsoftware, dotnetnuke, dnn",
  "sangoma, freepbx",
  "hitachi, hitachi vantara",
  "vmware, vmware by broadcom",
  "mikrotik, mikrotikls",
  "wireshark, wireshark developer community",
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
  "linux:linux_kernel, linux:linux, linux:kernel",
  "nodejs:node.js, nodejs:node",
  "python:python, python:cpython",
  "isc:bind, isc:bind9",
  "juniper:junos, juniper:junos_os",
  "ivanti:connect_secure, ivanti:pulse_connect_secure, ivanti:ics",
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
  "atlassian:confluence, atlassian:confluence_server, atlassian:confluence_data_center",
  "atlassian:jira, atlassian:jira_server, atlassian:jira_software, atlassian:jira_data_center, " +
  "atlassian:jira_software_server, atlassian:jira_software_data_center, atlassian:jira_core_server",
  "atlassian:bitbucket, atlassian:bitbucket_server, atlassian:bitbucket_data_center",
  "apple:ipados, apple:ipad_os",
  "citrix:netscaler_adc, citrix:netscaler_application_delivery_controller, citrix:application_delivery_controller, " +
  "citrix:adc, citrix:netscaler",
  "citrix:netscaler_gateway, citrix:gateway, citrix:netscaler_access_gateway",
  "cisco:adaptive_security_appliance, cisco:asa, cisco:secure_firewall_adaptive_security_appliance, " +
  "cisco:secure_firewall_asa",
  "cisco:firepower_threat_defense, cisco:ftd, cisco:secure_firewall_threat_defense",
  "cisco:firepower_management_center, cisco:fmc, cisco:secure_firewall_management_center",
  "cisco:identity_services_engine, cisco:ise",
  "cisco:unified_communications_manager, cisco:cucm, cisco:callmanager",
  "cisco:anyconnect_secure_mobility_client, cisco:anyconnect, cisco:anyconnect_secure, cisco:secure_client",
  "cisco:catalyst_sd-wan_manager, cisco:sd-wan_vmanage, cisco:vmanage",
  "fortinet:fortios, fortinet:fortigate",
  "fortinet:forticlient_ems, fortinet:forticlient_enterprise_management_server, " +
  "fortinet:forticlient_endpoint_management_server",
  "gitlab:gitlab, gitlab:gitlab_ce/ee, gitlab:community_and_enterprise_editions",
  "ivanti:policy_secure, ivanti:pulse_policy_secure, ivanti:ips",
  "ivanti:endpoint_manager, ivanti:epm",
  "ivanti:endpoint_manager_mobile, ivanti:epmm, ivanti:mobileiron_core",
  "ivanti:cloud_services_appliance, ivanti:csa, ivanti:endpoint_manager_cloud_services_appliance",
  "ivanti:sentry, ivanti:standalone_sentry, ivanti:mobileiron_sentry",
  "juniper:junos_os_evolved, juniper:junos_evolved",
  "microsoft:exchange_server, microsoft:exchange",
  "microsoft:sharepoint_server, microsoft:sharepoint, microsoft:sharepoint_enterprise_server",
  "microsoft:.net, microsoft:.net_core",
  "paloaltonetworks:globalprotect, paloaltonetworks:globalprotect_app",
  "roundcube:webmail, roundcube:roundcube",
  "solarwinds:serv-u, solarwinds:serv-u_file_server, solarwinds:serv-u_ftp_server",
  "solarwinds:orion_platform, solarwinds:orion, solarwinds:platform",
  "sonicwall:sma100, sonicwall:sma_100_series, sonicwall:sslvpn_sma100",
  "sophos:firewall, sophos:sfos, sophos:xg_firewall",
  "sophos:unified_threat_management, sophos:utm, sophos:sg_utm",
  "veeam:backup_and_replication, veeam:backup_and_recovery",
  "vmware:vcenter_server, vmware:vcenter, vmware:vcenter_server_appliance, vmware:vcsa",
  "vmware:workstation, vmware:workstation_pro",
  "vmware:aria_operations, vmware:vrealize_operations, vmware:vrealize_operations_manager",
  "watchguard:fireware, watchguard:fireware_os, watchguard:firebox",
  "checkpoint:security_gateway, checkpoint:quantum_security_gateway, checkpoint:quantum_security_gateways",
  "zimbra:collaboration, zimbra:collaboration_suite, zimbra:collaboration_server, zimbra:zimbra, zimbra:zcs, " +
  "zimbra:zimbra_collaboration_suite",
  "zohocorp:manageengine_desktop_central, zohocorp:desktop_central, zohocorp:endpoint_central, " +
  "zohocorp:manageengine_endpoint_central",
  "zoom:zoom, zoom:workplace, zoom:workplace_desktop, zoom:meetings",
  "sonicwall:sonicos, sonicwall:sonicos_enhanced",
  "docker:docker, docker:engine, docker:docker-ce, docker:moby, moby:moby, mobyproject:moby",
  "teamviewer:teamviewer, teamviewer:desktop",
  "sysaid:sysaid, sysaid:on-prem, sysaid:on-premises",
  "connectwise:screenconnect, connectwise:control",
  "redhat:jboss_enterprise_application_platform, redhat:jboss_eap",
  "drupal:drupal, drupal:core",
  "gnu:bash, gnu:bourne-again_shell",
  "exim:exim, exim:internet_mailer, exim:mail_transfer_agent",
  "google:android, google:android_os",
];

/** What an inventory may call a product, and what the sources do. */
const ALSO_KNOWN_AS = [
  "oracle:java, oracle:java_se, oracle:java_runtime_environment, oracle:java_se_runtime_environment > oracle:jre",
  "oracle:java_se_development_kit, oracle:java_development_kit > oracle:jdk",
  "oracle:jre, oracle:jdk > oracle:java_se",
  "microsoft:edge > microsoft:edge_chromium",
  "microsoft:vs_code > microsoft:visual_studio_code",
  "microsoft:.net_runtime, microsoft:.net_desktop_runtime, microsoft:windows_desktop_runtime, " +
  "microsoft:.net_core_runtime > microsoft:.net",
  "microsoft:asp.net_core_runtime, microsoft:asp.net_core_shared_framework > microsoft:asp.net_core",
  "microsoft:win32k > microsoft:windows",
  "mozilla:thunderbird_esr > mozilla:thunderbird",
  "google:chromium > google:chrome",
  "paloaltonetworks:panorama, paloaltonetworks:firewall, paloaltonetworks:ngfw, paloaltonetworks:pa, " +
  "paloaltonetworks:vm-series > paloaltonetworks:pan-os",
  "fortinet:fg, fortinet:fgt, fortinet:fortiwifi, fortinet:fortigate-vm, fortinet:fortigate_firewall > fortinet:fortios",
  "fortinet:forticlient_vpn > fortinet:forticlient",
  "fortinet:forticlient > fortinet:forticlientwindows",
  "juniper:srx, juniper:ex, juniper:mx, juniper:qfx, juniper:vsrx > juniper:junos",
  "sonicwall:tz, sonicwall:nsa, sonicwall:nsv, sonicwall:firewall > sonicwall:sonicos",
  "ivanti:connect_secure_vpn, ivanti:pulse_secure > ivanti:connect_secure",
  "vmware:vsphere_esxi, vmware:vsphere_hypervisor, vmware:vsphere > vmware:esxi",
  "f5:big-ip, f5:big-ip_ltm, f5:tmos > f5:big-ip_local_traffic_manager",
  "f5:big-ip, f5:big-ip_apm > f5:big-ip_access_policy_manager",
  "f5:big-ip, f5:big-ip_asm > f5:big-ip_application_security_manager",
  "f5:big-ip_local_traffic_manager, f5:big-ip_access_policy_manager, f5:big-ip_application_security_manager > f5:big-ip",
  "cisco:asav > cisco:asa",
  "cisco:5500_series_adaptive_security_appliance > cisco:asa",
  "checkpoint:gaia > checkpoint:security_gateway",
  "zyxel:usg_flex > zyxel:usg_flex_series",
  "zyxel:atp > zyxel:atp_series",
  "gitlab:community_edition, gitlab:enterprise_edition > gitlab:gitlab",
  "veeam:backup_and_replication_server > veeam:backup_and_replication",
  "apple:iphone > apple:iphone_os",
  "apple:ipad > apple:ipados",
  "apple:macos_catalina, apple:macos_big_sur, apple:macos_monterey, apple:macos_ventura, apple:macos_sonoma, " +
  "apple:macos_sequoia, apple:macos_tahoe > apple:macos",
  "mikrotik:routerboard, mikrotik:mikrotik > mikrotik:routeros",
  "qnap:nas, qnap:network_attached_storage > qnap:qts",
  "synology:dsm > synology:diskstation_manager",
  "progress:moveit > progress:moveit_transfer",
  "oracle:weblogic > oracle:weblogic_server",
  "adobe:flash > adobe:flash_player",
  "adobe:magento, adobe:magento_open_source > adobe:commerce",
  "adobe:reader, adobe:reader_xi, adobe:reader_x > adobe:acrobat_reader",
  "adobe:acrobat_pro_dc, adobe:acrobat_standard_dc, adobe:acrobat_xi > adobe:acrobat",
  "adobe:acrobat_reader, adobe:acrobat_reader_dc > adobe:reader",
  "adobe:acrobat_dc > adobe:acrobat",
  "adobe:acrobat_reader > adobe:acrobat_reader_dc",
  "adobe:acrobat > adobe:acrobat_dc",
  "apple:iphone_os, apple:ipados > apple:ios_and_ipados",
  "wordpress:wordfence > wordpress:wordfence_security",
  "postgresql:postgres, postgres:postgres > postgresql:postgresql",
  "google:go, go:go, golang:golang > golang:go",
  ":httpd, :apache, :apache2, httpd:httpd, apache2:apache2 > apache:http_server",
  ":openssh > openbsd:openssh",
  ":node > nodejs:node.js",
  "Maven:log4j > apache:log4j",
  "Go:go, Go:golang, Go:std > Go:stdlib",
  "Go:go, Go:golang > Go:toolchain",
];

/** KEV files many flaws under a part of a product, such as "Chromium V8". */
export const PARTS_IN_KEV: [part: RegExp, product: string][] = [
  [/^Google (?:Chrom(?:e|ium)\b(?! for Android| OS)|Skia$|Dawn$)/, "Chrome"],
  [
    /^Microsoft (?:Windows |(?:Win32k|Netlogon|SMBv\d|MSHTML|Remote Desktop Services|Hyper-V.*|Graphics Device.*)$)/,
    "Windows",
  ],
  [/^Microsoft Internet Explorer /, "Internet Explorer"],
  [/^Android (?:Framework|Runtime)$/, "Android OS"],
  [/^F5 BIG-IP /, "BIG-IP"],
  [/^Cisco (?:Cisco )?IOS XE Web UI$/, "IOS XE"],
  [/^Fortinet FortiProxy SSL-VPN$/, "FortiProxy"],
  [/^Jenkins Jenkins /, "Jenkins"],
  [/^Apache Apache$/, "HTTP Server"],
  [/^PHP FastCGI /, "PHP"],
  [/^QNAP (?:QNAP )?Network.Attached Storage/, "QTS"],
  [/^Zyxel (?:Multiple )?Firewalls/i, "USG FLEX series"],
  [/^Zyxel (?:Multiple )?Firewalls/i, "ATP series"],
  [/^Synacor +Zimbra Collabor/, "Zimbra Collaboration Suite"],
  [/^Docker Desktop /, "Desktop"],
  [/^Cisco Catalyst SD-WAN(?: Manger)?$/, "Catalyst SD-WAN Manager"],
];

/** What KEV calls the products that distributions package under other names. */
export const DISTRIBUTION_NAMES = new Map([
  ["apache2", ["HTTP Server", "Apache"]],
  ["chromium", ["Chrome", "Chromium"]],
  ["firefox-esr", ["Firefox ESR", "Firefox"]],
  ["exim4", ["Exim"]],
]);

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
