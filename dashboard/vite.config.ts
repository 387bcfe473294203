import { defineConfig } from 'vite';
import { compression } from 'vite-plugin-compression2';

const server = process.env.PAWL_URL ?? 'http://127.0.0.1:4747';

export default defineConfig({
  base: '/dashboard/',
  // The server replaces it in each response.
  html: { cspNonce: '__NONCE__' },
  plugins: [compression({ include: /\.(js|css)$/ })],
  build: {
    outDir: '../dist/dashboard',
    assetsDir: '_assets',
    emptyOutDir: true,
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 800,
    // The libraries' "use client" means nothing in a page that is all client.
    rolldownOptions: { checks: { moduleLevelDirective: false, pluginTimings: false } },
    reportCompressedSize: false,
    license: { fileName: 'LICENSES.md' },
  },
  server: {
    proxy: {
      '/graphql': { target: server, ws: true },
      '/session': server,
      '/files': server,
      '/runs': server,
    },
  },
});
