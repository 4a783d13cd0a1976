-- Sample tables, and the two roles that the spec needs. Give each role a password with psql's \password.
create table products (
  id bigint generated always as identity primary key,
  sku text not null unique,
  name text not null,
  price numeric(12, 2) not null,
  tags text[] not null default '{}',
  created_at timestamptz not null default now()
);

create table orders (
  sku text not null references products (sku),
  is_open boolean not null
);

insert into products (sku, name, price, tags) values
  ('00417', 'Desk lamp', 39.90, '{lighting}'),
  ('00533', 'Ofice chair', 189.00, '{seating}'),
  ('00810', 'Standing desk', 499.00, '{desks}'),
  ('00999', 'Cable tray', 14.50, '{}');

insert into orders values ('00810', true), ('00417', false);

create role writepath_read login;
grant select on products, orders to writepath_read;

create role writepath_write login;
grant select, insert (sku, name, price), update (name, price) on products to writepath_write;
