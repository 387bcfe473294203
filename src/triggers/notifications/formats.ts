import { NotifierFormat } from './notifier.entity.js';

/** The payload that Standard Webhooks recommends, with one line for people. The other formats are made from it. */
export interface Message {
  type: string;
  timestamp: Date | string;
  /** Pawl's own words, with names and codes. What an agent wrote is only in `data`. */
  text: string;
  /** Its page in the dashboard. */
  url: string | null;
  data: { environment: string; question?: string; error?: { message: string } };
}

/** What a chat shows: paragraphs of plain text, and a link. */
interface Note {
  text: string;
  paragraphs: string[];
  url: string | null;
}

const LINK = 'Open in Pawl';
/** Slack's limit for a block. At 6 bytes of JSON a character, it also keeps a card under Teams' 28 KB. */
const MAX_PARAGRAPH = 3000;
const MAX_LINE = 500;
const DISCORD_MAX_CONTENT = 2000;
const DISCORD_SUPPRESS_EMBEDS = 4;

const HOSTS: [RegExp, NotifierFormat][] = [
  [/^hooks\.slack(-gov)?\.com\/services\//, NotifierFormat.SLACK],
  [/^([\w-]+\.)?discord(app)?\.com\/api\/(v\d+\/)?webhooks\/[^/]+\/[^/]+\/?$/, NotifierFormat.DISCORD],
  [/^[^/]+\.(webhook\.office|logic\.azure|api\.powerplatform)\.com\//, NotifierFormat.TEAMS],
];

export function formatFor({ hostname, pathname }: URL): NotifierFormat {
  return HOSTS.find(([address]) => address.test(hostname + pathname))?.[1] ?? NotifierFormat.STANDARD;
}

export function bodyIn(format: NotifierFormat, standardBody: string): string {
  if (format === NotifierFormat.STANDARD) return standardBody;
  const { text: whole, url = null, data } = JSON.parse(standardBody) as Message;
  const text = clipped(`${whole} (${data.environment})`, MAX_LINE);
  const detail = (data.question ?? data.error?.message)?.trim();
  const paragraphs = detail ? [text, clipped(detail, MAX_PARAGRAPH)] : [text];
  return JSON.stringify({ SLACK: slack, DISCORD: discord, TEAMS: teams }[format]({ text, paragraphs, url }));
}

/** Slack reads no markup and no mention in `plain_text`. */
function slack({ text, paragraphs, url }: Note): object {
  const escaped = (raw: string): string =>
    raw.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const texts = [
    ...paragraphs.map((each) => ({ type: 'plain_text', text: each, emoji: false })),
    ...(url ? [{ type: 'mrkdwn', text: `<${escaped(url)}|${LINK}>` }] : []),
  ];
  return {
    text: escaped(text),
    mrkdwn: false,
    blocks: texts.map((each) => ({ type: 'section', text: each })),
  };
}

/** Discord has no plain text, so every sign that could begin markup, a mention or a link is escaped. */
function discord({ paragraphs, url }: Note): object {
  const link = url ? `\n[${LINK}](<${url}>)` : '';
  const escaped = paragraphs.join('\n').replace(/[\\*_~`|<>#@:[\]()-]|(?<=\d)\.(?=\s)/g, '\\$&');
  return {
    content: clipped(escaped, DISCORD_MAX_CONTENT - link.length) + link,
    allowed_mentions: { parse: [] },
    flags: DISCORD_SUPPRESS_EMBEDS,
  };
}

/** A `TextRun` takes no Markdown, and a card mentions only those whom it lists. */
function teams({ paragraphs, url }: Note): object {
  const content = {
    type: 'AdaptiveCard',
    version: '1.2',
    body: paragraphs.map((text) => ({ type: 'RichTextBlock', inlines: [{ type: 'TextRun', text }] })),
    actions: url ? [{ type: 'Action.OpenUrl', title: LINK, url }] : [],
  };
  return {
    type: 'message',
    attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content }],
  };
}

/** It leaves no half of a character, which some receivers refuse. */
function clipped(text: string, max: number): string {
  const kept = text.length > max ? `${text.slice(0, max - 1).replace(/\p{Cs}$/u, '')}…` : text;
  return kept.replace(/\p{Cs}/gu, '\uFFFD');
}
