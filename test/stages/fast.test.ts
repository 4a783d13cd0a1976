// The gate, the claim and the readback on facts in memory. They share one file, since loading the modules costs more
// than all their cases do. `npm run test:mutation` runs these tests and no others, so the quickest come first.
import './gate/shape-cases.ts';
import './gate/concern-cases.ts';
import './gate/policy-cases.ts';
import './gate/orders-cases.ts';
import './verify-cases.ts';
import './gate/decide-cases.ts';
import './gate/binding-cases.ts';
import './gate/authorization-cases.ts';
import './gate/state-cases.ts';
import './gate/integrity-cases.ts';
import './gate/approval-cases.ts';
import './gate/clearance-cases.ts';
import './apply/waves-cases.ts';
import './apply/lookout-cases.ts';
import './audit/recorder-cases.ts';
import './apply/claim-cases.ts';
import './apply/lock-cases.ts';
import './gate/signature-cases.ts';
