-- The classes in demand.py, queue.py, runs.py and steps.py say what the columns mean.

-- These held averages over all services, which are learned again for each.
DROP TABLE demand;
DROP TABLE calibration;

CREATE TABLE service_demand (
    service TEXT PRIMARY KEY,
    since DOUBLE PRECISION NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    runs DOUBLE PRECISION NOT NULL,
    priced_runs DOUBLE PRECISION NOT NULL,
    cost DOUBLE PRECISION NOT NULL,
    costly DOUBLE PRECISION NOT NULL,
    costly_runs DOUBLE PRECISION NOT NULL,
    queued DOUBLE PRECISION NOT NULL
);

CREATE TABLE site_demand (
    service TEXT NOT NULL,
    agent TEXT NOT NULL,
    site TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    steps DOUBLE PRECISION NOT NULL,
    cost DOUBLE PRECISION NOT NULL,
    queued DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (service, agent, site)
);

CREATE TABLE service_costs (
    service TEXT PRIMARY KEY,
    expected DOUBLE PRECISION NOT NULL,
    spent DOUBLE PRECISION NOT NULL
);

ALTER TABLE runs ADD COLUMN kept_rate DOUBLE PRECISION NOT NULL DEFAULT 0;
UPDATE runs SET kept_rate = rate;
ALTER TABLE runs ADD COLUMN allowed DOUBLE PRECISION NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN queued DOUBLE PRECISION NOT NULL DEFAULT 0;

ALTER TABLE steps ADD COLUMN weight DOUBLE PRECISION NOT NULL DEFAULT 1;

ALTER TABLE queue ADD COLUMN service TEXT NOT NULL DEFAULT '';
ALTER TABLE queue ADD COLUMN run_cost DOUBLE PRECISION NOT NULL DEFAULT 0;
UPDATE queue SET service = coalesce((SELECT service FROM steps WHERE steps.id = queue.step), '');
DROP INDEX queue_by_endpoint;
CREATE INDEX queue_by_service ON queue (endpoint, service, id);
