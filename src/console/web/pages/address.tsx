import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { addressesIn, type IpRecord } from "../../../model/mod.ts";
import { useCall } from "../lib/calls.ts";
import { useRoute } from "../lib/route.ts";
import { useSession } from "../lib/session.ts";
import { count, moment, spoken } from "../lib/words.ts";
import { Field, Filters } from "../parts/forms.tsx";
import { Loaded } from "../parts/outcome.tsx";
import { Empty, Facts, FlawLinks, Notice, Tag, Title } from "../parts/text.tsx";

const MAX_ADDRESSES = 100;

export function AddressPage(): JSX.Element {
  const { ip: text = "" } = useRoute().query;
  const { plan, sandbox, ip_routes } = useSession().key;
  // The lists and the site's allow list change, so the same question is asked anew.
  const [asked, setAsked] = useState(0);
  return (
    <>
      <Title text="Addresses" />
      {!ip_routes
        ? (
          <Notice tone="plain">
            {sandbox ? "The sandbox key" : `The ${plan} plan`}{" "}
            hides threat addresses. They need a key of the Standard or Pro plan.
          </Notice>
        )
        : (
          <>
            <Filters action="Look up" onSubmit={() => setAsked(asked + 1)}>
              <Field
                label="IPv4 or IPv6 addresses"
                name="ip"
                placeholder="192.0.2.1, 192.0.2[.]7:443"
                required
                isWide
              />
            </Filters>
            <Verdicts key={`${asked} ${text}`} text={text} />
          </>
        )}
    </>
  );
}

function Verdicts({ text }: { text: string }): JSX.Element {
  const addresses = [...addressesIn(text)];
  const others = text.split(/[\s,;]+/).filter((word) => word && addressesIn(word).size === 0);
  if (!text) return <Empty>Look addresses up in this appliance's threat lists. They are never contacted.</Empty>;
  if (addresses.length === 0) return <Notice tone="bad">"{text}" holds no IPv4 or IPv6 address.</Notice>;
  if (addresses.length > MAX_ADDRESSES) {
    return (
      <Notice tone="bad">
        That is {count(addresses.length)} addresses, and the limit here is {MAX_ADDRESSES}. For a whole log, run{" "}
        <code>redoubt ip - &lt; FILE</code>.
      </Notice>
    );
  }
  return (
    <>
      {others.length > 0 && <Notice tone="warn">These are not addresses, and were left out: {others.join(" ")}</Notice>}
      {/[\da-f]\/\d{1,3}(?![\w.])/i.test(text) && (
        <Notice tone="warn">Of a range, only the address that is written was looked up.</Notice>
      )}
      {addresses.map((address) => <Verdict key={address} address={address} isAlone={addresses.length === 1} />)}
      <p class="faint">
        Where the snapshot holds their tables, network data is from RouteViews, the NRO and{" "}
        <a href="https://db-ip.com" target="_blank" rel="noreferrer">DB-IP</a>.
      </p>
    </>
  );
}

function Verdict({ address, isAlone }: { address: string; isAlone: boolean }): JSX.Element {
  const absent = (): JSX.Element => (
    <p>
      <Tag>not listed</Tag> It is in none of the snapshot's lists. That does not show that it is safe.
    </p>
  );
  return (
    <section class="card verdict">
      <h2>{address}</h2>
      <Loaded outcome={useCall<IpRecord>(`/ip/${encodeURIComponent(address)}`)} absent={absent}>
        {(record) => <Record record={record} isOpen={isAlone && !record.withheld} />}
      </Loaded>
    </section>
  );
}

function Record({ record, isOpen }: { record: IpRecord; isOpen: boolean }): JSX.Element {
  const list = (items: (string | number)[]): string => items.join(", ") || "None known";
  const types = (record.threat_types ?? [record.threat_type]).map(spoken);
  return (
    <>
      <p>
        {record.withheld
          ? (
            <>
              <Tag tone="good">never blocked</Tag> {record.withheld}
            </>
          )
          : (
            <>
              {types.map((type) => <Tag key={type} tone="bad">{type}</Tag>)}
              {record.is_tor && <Tag>Tor exit</Tag>}
              {record.is_vpn && <Tag>VPN</Tag>} Confidence {record.confidence} of 100.
            </>
          )}
      </p>
      <details open={isOpen}>
        <summary>What the lists say</summary>
        <Facts
          facts={{
            "Listed as": list(types),
            "Last seen": moment(record.last_seen),
            "Sources": list(record.sources),
            "Listed range": record.network ?? "None: the address itself is listed",
            "Malware": list(record.malware_families),
            "Exploits": record.cve_ids.length > 0 ? <FlawLinks ids={record.cve_ids} /> : "None known",
            "Ports": list(record.ports),
            "Network": [record.asn, record.org].filter(Boolean).join(" "),
            "Country": record.country_code,
          }}
        />
      </details>
    </>
  );
}
