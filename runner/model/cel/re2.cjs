// Plain CommonJS, since only `require` loads a package late, at once and inside a bundle.
exports.loadRe2 = () => require('re2js');
