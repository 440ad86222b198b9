-- labels.py says what the columns mean.

ALTER TABLE label_values ADD COLUMN used DOUBLE PRECISION NOT NULL DEFAULT 0;

-- Agents had places within their service, and now share them. There is a tab between the quotes.
UPDATE label_values SET value = substr(scope, 10) || '	' || value, scope = 'agent'
WHERE substr(scope, 1, 9) = 'agent of ';
