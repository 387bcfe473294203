// Stands in for a shop's API, which gives its orders a page at a time.
const PAGE_SIZE = 2;
const ORDERS = ['a kettle', 'two mugs', 'a teapot', 'a tray', 'six spoons'].map((item, index) => ({
  id: index + 1,
  item,
}));

export const ordersAfter = (cursor: number): typeof ORDERS =>
  ORDERS.filter(({ id }) => id > cursor).slice(0, PAGE_SIZE);
