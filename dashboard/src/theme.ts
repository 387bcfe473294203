import { Badge, createTheme, Modal, Paper, Tooltip, type CSSVariablesResolver } from '@mantine/core';

export const theme = createTheme({
  primaryColor: 'indigo',
  primaryShade: 7,
  defaultRadius: 'md',
  respectReducedMotion: true,
  breakpoints: { xl: '84em' },
  cursorType: 'pointer',
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  fontFamilyMonospace: '"JetBrains Mono Variable", ui-monospace, monospace',
  fontSizes: { xs: '0.75rem', sm: '0.844rem', md: '0.875rem', lg: '1rem', xl: '1.375rem' },
  headings: { fontWeight: '600', sizes: { h1: { fontSize: '1.375rem' }, h2: { fontSize: '0.95rem' } } },
  colors: {
    dark: [
      '#e4e5e9',
      '#c2c4cc',
      '#989ba7',
      '#70737f',
      '#2f313a',
      '#26282f',
      '#1d1f25',
      '#16171c',
      '#111216',
      '#0b0c0f',
    ],
  },
  components: {
    Badge: Badge.extend({
      defaultProps: {
        variant: 'light',
        color: 'gray',
        radius: 'sm',
        tt: 'none',
        fw: 550,
        px: 7,
        fz: 'xs',
        lts: 0,
      },
    }),
    Paper: Paper.extend({ defaultProps: { withBorder: true } }),
    Tooltip: Tooltip.extend({
      defaultProps: { events: { hover: true, focus: true, touch: true }, multiline: true, maw: 360 },
    }),
    Modal: Modal.extend({
      defaultProps: {
        // The page has the one banner.
        attributes: { header: { role: 'none' } },
        closeButtonProps: { 'aria-label': 'Close' },
      },
      styles: { title: { fontWeight: 600, fontSize: 'var(--mantine-font-size-lg)' } },
    }),
  },
});

/** Secondary text and badges are darker than the library's, to be legible at their size. */
export const colorVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--mantine-color-dimmed': '#656d76',
    '--mantine-color-text': '#1a1d21',
    '--mantine-color-error': '#b82525',
    '--mantine-color-anchor': '#3b5bdb',
    '--mantine-color-placeholder': '#868e96',
    '--mantine-color-gray-light': '#eceef2',
    '--mantine-color-teal-light': '#d9f6e9',
    '--mantine-color-teal-light-color': '#066b4c',
    '--mantine-color-yellow-light': '#fff3c4',
    '--mantine-color-yellow-light-color': '#854d0e',
    '--mantine-color-orange-light-color': '#a8380b',
    '--mantine-color-indigo-light': '#e8edff',
  },
  dark: {
    '--mantine-color-anchor': '#91a7ff',
    '--mantine-color-placeholder': '#868a96',
    '--mantine-color-gray-light': '#2a2c34',
    '--mantine-color-indigo-light': '#222844',
    '--mantine-color-red-light': '#421b1f',
    '--mantine-color-teal-light': '#11352a',
    '--mantine-color-yellow-light': '#43330e',
    '--mantine-color-orange-light': '#48260f',
    '--mantine-color-error': '#ff8787',
  },
});
