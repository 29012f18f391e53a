create table sessions (id text primary key, expires_at integer not null);
