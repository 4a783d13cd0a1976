export function loadRe2(): typeof import('re2js', { with: { 'resolution-mode': 'import' }});
